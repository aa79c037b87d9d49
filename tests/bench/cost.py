"""What one fresh, complete result costs an exporter and the brokers: gathering, rendering and one gzip scrape."""

import contextlib
import dataclasses
import gzip
import os
import re
import statistics
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from bench.exporters import Exporter, Site
from bench.shapes import INTERVAL, Crowd, Lags, LargeCluster, Traffic
from rig import Process, free_port
from rig.lagwatch import environment
from rig.web import DIRECT

PATIENCE = 60.0  # Six times what Prometheus allows a scrape by default.


class NoResult(Exception):
    """The exporter served no right page, so it is not timed."""


@dataclasses.dataclass(frozen=True)
class Cost:
    cpu: float
    peak_memory: int
    scrape_seconds: float
    page_bytes: int
    series: int
    poll_seconds: float | None  # Only lagwatch tells.
    traffic: Traffic
    broker_cpu: float  # With the work that the crowd gives them in `seconds`.
    seconds: float
    load: float


def cpu_seconds(*processes: Process) -> float:
    """User and system time of all threads. The clock's id is made as clock_getcpuclockid(3) does."""
    return sum(time.clock_gettime(~process.pid << 3 | 2) for process in processes)


def peak_memory(process: Process) -> int:
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


def broker_cpu_seconds(kafka: LargeCluster) -> float:
    return cpu_seconds(*(broker.process for broker in kafka.brokers))


class _Scrape(NamedTuple):
    body: bytes
    seconds: float

    def text(self) -> bytes:
        return gzip.decompress(self.body)


def _value(page: bytes, series: str | None) -> float | None:
    found = series and re.search(rf"\n{series} (\S+)".encode(), page)
    return float(found[1]) if found else None


class _Running(NamedTuple):
    exporter: Exporter
    process: Process
    url: str

    def scrape(self) -> _Scrape:
        began = time.monotonic()
        try:
            with DIRECT.open(
                urllib.request.Request(self.url, None, {"Accept-Encoding": "gzip"}), None, PATIENCE
            ) as got:
                return _Scrape(got.read(), time.monotonic() - began)
        except OSError as failure:
            slow = isinstance(failure, TimeoutError)
            raise NoResult(f"no page in {PATIENCE:g} s" if slow else f"the scrape failed: {failure}") from failure

    def wait_right(self, truth: Lags) -> None:
        deadline = time.monotonic() + PATIENCE
        while wrong := self.exporter.wrong_lags(self.scrape().text(), truth):
            if time.monotonic() > deadline:
                raise NoResult(f"{wrong:,} lags missing or wrong after {PATIENCE:g} s")
            time.sleep(self.exporter.interval / 4)


@contextlib.contextmanager
def _started(exporter: Exporter, servers: str) -> Iterator[_Running]:
    with tempfile.TemporaryDirectory(prefix="lagwatch-bench-") as directory:
        site = Site(servers, free_port(), exporter.interval, Path(directory))
        arguments, variables = exporter.launch(site)
        log = site.directory / f"{exporter.name}.log"
        with Process([exporter.path, *arguments], log, env=environment(variables)) as process:
            process.wait_for_port(site.port)
            yield _Running(exporter, process, f"http://127.0.0.1:{site.port}/metrics")


def measure(
    exporter: Exporter,
    kafka: LargeCluster,
    crowd: Crowd,
    results: int,
    *,
    servers: str | None = None,
    group: str | None = None,
    period: float = INTERVAL,
) -> Cost:
    """Checks every lag while the crowd rests, then averages over `results` while it commits once in `period`.

    An exporter that polls is scraped once in each interval, and all that it spends in between counts.
    One that collects in the scrape is scraped without pause. Start-up counts only for memory.
    """
    crowd.rest()
    truth = {key: lags for key, lags in crowd.lags().items() if group in (None, key[0])}
    pause = exporter.interval if exporter.polls_series else 0
    with _started(exporter, servers or kafka.bootstrap) as running:
        launched = time.monotonic()
        running.wait_right(truth)
        crowd.move(period)
        try:
            if pause:
                # A whole interval of commits goes by. Scrapes then fall just before polls, so none is cut in two.
                time.sleep(pause + (launched - pause / 10 - time.monotonic()) % pause)
            return _time(running, kafka, results, pause)
        finally:
            crowd.rest()


def _time(running: _Running, kafka: LargeCluster, results: int, pause: float) -> Cost:
    def meters() -> tuple[float, ...]:
        return time.monotonic(), cpu_seconds(running.process), broker_cpu_seconds(kafka), *kafka.traffic_served()

    began = time.monotonic()
    first = running.scrape() if pause else None
    before = meters()
    scrapes = []
    for tick in range(1, results + 1):
        time.sleep(max(0, began + tick * pause - time.monotonic()))
        scrapes.append(running.scrape())
    spent = [now - then for then, now in zip(before, meters(), strict=True)]
    memory, load = peak_memory(running.process), os.getloadavg()[0]

    first_page, last_page = first.text() if first else b"", scrapes[-1].text()

    def rise(series: str | None) -> float | None:
        start = _value(first_page, series)
        return None if start is None else _value(last_page, series) - start

    if (polls := rise(running.exporter.polls_series)) not in (None, results):
        remark = f"{polls:g} polls ended in {results} intervals of {pause:g} s"
        if not polls:
            raise NoResult(remark)
        print(f"\n{running.exporter.name}'s next figures are rough: {remark}.", flush=True)
        results = polls
    seconds, cpu, broker_cpu, *traffic = (total / results for total in spent)
    polling = rise("lagwatch_poll_duration_seconds_sum")
    return Cost(
        cpu=cpu,
        peak_memory=memory,
        scrape_seconds=statistics.median(scrape.seconds for scrape in scrapes),
        page_bytes=len(scrapes[-1].body),
        series=last_page.count(b"\n") - last_page.count(b"\n#") - 1,
        poll_seconds=polling and polling / results,
        traffic=Traffic(*map(round, traffic)),
        broker_cpu=broker_cpu,
        seconds=seconds,
        load=load,
    )


def crowds_share(kafka: LargeCluster, crowd: Crowd, intervals: int) -> float:
    """The brokers' CPU seconds per second with the crowd moving and no exporter."""
    crowd.move()
    before = broker_cpu_seconds(kafka)
    time.sleep(intervals * INTERVAL)
    share = (broker_cpu_seconds(kafka) - before) / (intervals * INTERVAL)
    crowd.rest()
    return share
