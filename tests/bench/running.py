"""An exporter's process: its page, and what it has used."""

import contextlib
import gzip
import http.client
import re
import socket
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.exporters import Exporter, Site
from bench.shapes import Lags
from rig import Process, free_port
from rig.lagwatch import environment
from rig.web import DIRECT

PATIENCE = 60.0  # Six times what Prometheus allows a scrape by default.


class NoResult(Exception):
    """The exporter served no right page, so it is not timed."""


def cpu_seconds(*processes: Process) -> float:
    """User and system time of all threads, in the scheduler's nanoseconds and not in the ticks of /proc.

    The clock's id is made as clock_getcpuclockid(3) does.
    """
    return sum(time.clock_gettime(~process.pid << 3 | 2) for process in processes)


def peak_memory(process: Process) -> int:
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


def value(page: bytes, series: str | None) -> float | None:
    found = series and re.search(rf"\n{series} (\S+)".encode(), page)
    return float(found[1]) if found else None


class Scrape(NamedTuple):
    body: bytes
    seconds: float

    def text(self) -> bytes:
        return gzip.decompress(self.body)


class Running(NamedTuple):
    exporter: Exporter
    process: Process
    url: str
    began: float  # When it was started, on the monotonic clock.

    def scrape(self, timeout: float = PATIENCE) -> Scrape:
        began = time.monotonic()
        try:
            with DIRECT.open(urllib.request.Request(self.url, None, {"Accept-Encoding": "gzip"}), None, timeout) as got:
                return Scrape(got.read(), time.monotonic() - began)
        except (OSError, http.client.HTTPException) as failure:
            slow = isinstance(failure, TimeoutError)
            raise NoResult(f"no page in {timeout:.0f} s" if slow else f"the scrape failed: {failure}") from failure

    def wait_right(self, truth: Lags, since: float | None = None) -> None:
        """Gives up PATIENCE after `since`, or after now, even in the middle of a scrape."""
        deadline = (since or time.monotonic()) + PATIENCE
        while wrong := self.exporter.wrong_lags(self.scrape(max(1, deadline - time.monotonic())).text(), truth):
            if time.monotonic() > deadline - 1:
                raise NoResult(f"{wrong:,} lags missing or wrong after {PATIENCE:g} s")
            time.sleep(0.5)


def _wait_for_port(running: Running, port: int) -> None:
    while running.process.running and time.monotonic() < running.began + PATIENCE:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
            return
        time.sleep(0.02)
    what = f"it did not listen in {PATIENCE:g} s" if running.process.running else "it exited"
    raise NoResult(f"{what}, and its log ends with {running.process.log[-500:].strip()!r}")


@contextlib.contextmanager
def started(exporter: Exporter, servers: str) -> Iterator[Running]:
    with tempfile.TemporaryDirectory(prefix="lagwatch-bench-") as directory:
        site = Site(servers, free_port(), exporter.interval, Path(directory))
        arguments, variables = exporter.launch(site)
        log = site.directory / f"{exporter.name}.log"
        with Process([exporter.path, *arguments], log, env=environment(variables)) as process:
            running = Running(exporter, process, f"http://127.0.0.1:{site.port}/metrics", time.monotonic())
            _wait_for_port(running, site.port)
            yield running
