"""One lagwatch under observation."""

import gzip
import re
import statistics
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from faults.soak import audit
from faults.soak.stage import BUSY, CLIENT_ID, QUIET, TEAMS, Books, Stage
from rig import Lagwatch, sanitizers
from rig.waiting import TIMEOUT

_FAKETIME = Path(sys.prefix) / "lib" / "faketime" / "libfaketimeMT.so.1"


class Build(NamedTuple):
    name: str
    binary: Path
    fake_clock: bool = False  # Sees the steps of the wall clock.
    sidecar: bool = False  # Watches a few groups by name.


class Usage(NamedTuple):
    memory: int
    descriptors: int


class Subject(Lagwatch):
    def __init__(self, build: Build, stage: Stage) -> None:
        self.build = build
        self.sanitized = sanitizers.is_sanitized(build.binary)
        self.groups = BUSY if build.sidecar else BUSY + QUIET
        self.pages_checked = 0
        self.usage: list[Usage] = []
        self.recoveries: list[int] = []
        self._stage = stage
        self._books_before: dict[int, Books] = {}  # From before the last scrape that showed so many polls.
        self._last_poll_seen = time.monotonic()
        variables = {"ASAN_OPTIONS": "verify_asan_link_order=0"}
        if build.fake_clock:
            # jemalloc and libfaketime each need the other to start, so the standard allocators go first.
            allocator = "" if self.sanitized else "libstdc++.so.6 libc.so.6"
            variables |= {
                "LD_PRELOAD": f"{_FAKETIME} {allocator}",
                "FAKETIME_TIMESTAMP_FILE": str(stage.clock_file),
                "FAKETIME_CACHE_DURATION": "1",
                "DONT_FAKE_MONOTONIC": "1",
            }
        named = [f"--group={group}" for group in BUSY + TEAMS] if build.sidecar else []
        flags = ["--poll.timeout=2s", "--poll.stale-after=3s", f"--kafka.property=client.id={CLIENT_ID}", *named]
        super().__init__(stage.kafka, *flags, interval="1s", env=variables, binary=build.binary)

    def wait_whole(self) -> None:
        """From here on, no page may lack a group."""
        self.eventually(lambda page: not audit.shortcomings(audit.read(page.text), self.groups, self._stage))
        books = self._stage.ledger.books()
        self._books_before = {audit.read(self._fetch()).polls: books}
        self.page = audit.read(self.wait_polls(2).text)

    def check_next_page(self) -> None:
        """For one thread only."""
        books = self._stage.ledger.books()
        earlier, page = self.page, self.check_any_page()
        audit.check_counters(earlier, page)
        recent = dict(list(self._books_before.items())[-100:])
        self.page, self._books_before = page, recent | {page.polls: books}
        if page.polls > earlier.polls:
            self._last_poll_seen = time.monotonic()
        assert time.monotonic() - self._last_poll_seen < TIMEOUT, f"{self.build.name} has stopped polling"

    def check_any_page(self) -> audit.Page:
        books_before = self._books_before
        return self._check(self._fetch(), books_before, self._stage.ledger.books())

    def check_storm(self, clients: int) -> None:
        """The pages are parsed afterwards, or the clients would be too slow to be a storm."""
        books_before, together = self._books_before, threading.Barrier(clients)

        def fetch(client: int) -> str:
            together.wait()
            return self._fetch(compressed=client % 4 > 0)

        with ThreadPoolExecutor(clients) as pool:
            texts = list(pool.map(fetch, range(clients)))
        after = self._stage.ledger.books()
        for text in texts:
            self._check(text, books_before, after)

    def note_usage(self) -> None:
        process = Path(f"/proc/{self.pid}")
        resident = 1024 * int(re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1])
        self.usage.append(Usage(resident, len(list((process / "fd").iterdir()))))

    def early_and_late_usage(self) -> tuple[Usage, Usage]:
        """The medians of the second and the last quarter of the run."""
        quarter = max(1, len(self.usage) // 4)
        spans = self.usage[quarter : 2 * quarter], self.usage[-quarter:]
        early, late = (Usage(*map(statistics.median_low, zip(*span, strict=True))) for span in spans)
        return early, late

    def check_level(self) -> None:
        early, late = self.early_and_late_usage()
        # A handle opens a connection to a broker only when it first needs one.
        assert late.descriptors <= early.descriptors + 12, f"{self.build.name} went from {early} to {late}"
        # A sanitizer's own memory grows for a long time.
        assert self.sanitized or late.memory <= early.memory * 1.2, f"{self.build.name} went from {early} to {late}"

    def check_exit(self) -> None:
        assert self.stop() == 0, f"{self.build.name} ended with status {self.popen.returncode}"
        reports = sanitizers.reports(self.log, self.build.binary.name)
        assert not reports, "\n".join([f"{self.build.name} has {len(reports)} reports:", *reports[:5]])

    def _fetch(self, *, compressed: bool = False) -> str:
        response = self.get("/metrics", {"Accept-Encoding": "gzip"} if compressed else None)
        assert response.status == 200, f"{self.build.name} answered {response.status}"
        return (gzip.decompress(response.body) if compressed else response.body).decode()

    def _check(self, text: str, books_before: dict[int, Books], after: Books) -> audit.Page:
        page = audit.read(text)
        # A poll begins after the one before it is published, and so after any scrape that missed that one.
        before = books_before[max(polls for polls in books_before if polls <= page.polls - 2)]
        try:
            audit.check_truth(page, self.groups, before, after, time.monotonic() - self._stage.began)
        except AssertionError as untruth:
            untruth.add_note(f"on {self.build.name}'s page of poll {page.polls}")
            raise
        self.pages_checked += 1
        return page
