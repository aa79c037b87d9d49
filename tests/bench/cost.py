"""What one fresh, complete result costs an exporter, and asks of the brokers: gathering, rendering and one scrape."""

import dataclasses
import os
import statistics
import time
from collections.abc import Callable

from bench.exporters import Exporter
from bench.running import NoResult, Running, cpu_seconds, peak_memory, started, value
from bench.shapes import INTERVAL, Crowd, LargeCluster, Traffic


@dataclasses.dataclass(frozen=True)
class Cost:
    cpu: float
    peak_memory: int
    scrape_seconds: float
    page_bytes: int
    series: int
    poll_seconds: float | None  # Only lagwatch tells.
    traffic: Traffic
    most_questions: float  # The requests other than fetches, at the broker that got most.
    seconds: float
    load: float


def measure(
    exporter: Exporter,
    kafka: LargeCluster,
    crowd: Crowd,
    results: int,
    *,
    servers: str | None = None,
    group: str | None = None,
    period: float = INTERVAL,
    harm: Callable[[], object] | None = None,
) -> Cost:
    """Checks every lag while the crowd rests, then averages over `results` while it commits once in `period`.

    An exporter that works in the background is scraped once in each interval, and all that it spends in between counts.
    One that collects in the scrape is scraped without pause. Start-up counts only for memory.

    harm: done to the cluster after the check. The lags that can still be known are checked again at the end.
    """
    crowd.rest()
    truth = {key: lags for key, lags in crowd.lags().items() if group in (None, key[0])}
    pause = 0 if exporter.collects_in_scrape else exporter.interval
    with started(exporter, servers or kafka.bootstrap) as running:
        launched = time.monotonic()
        running.wait_right(truth, since=running.began)
        if harm:
            harm()
        crowd.move(period)
        try:
            if pause:
                # A whole interval of commits goes by. Scrapes then fall just before polls, so none is cut in two.
                time.sleep(pause + (launched - pause / 10 - time.monotonic()) % pause)
            cost = _time(running, kafka, results, pause)
        finally:
            crowd.rest()
        if harm:
            running.wait_right(crowd.lags())
        return cost


def _time(running: Running, kafka: LargeCluster, results: int, pause: float) -> Cost:
    first_tick = time.monotonic()
    first = running.scrape() if pause else None
    began, cpu_before, served_before = time.monotonic(), cpu_seconds(running.process), kafka.traffic_served()
    scrapes = []
    for tick in range(1, results + 1):
        time.sleep(max(0, first_tick + tick * pause - time.monotonic()))
        scrapes.append(running.scrape())
    seconds, cpu = time.monotonic() - began, cpu_seconds(running.process) - cpu_before
    served = [now.since(then) for then, now in zip(served_before, kafka.traffic_served(), strict=True)]
    memory, load = peak_memory(running.process), os.getloadavg()[0]

    first_page, last_page = first.text() if first else b"", scrapes[-1].text()

    def rise(series: str | None) -> float | None:
        start = value(first_page, series)
        return None if start is None else value(last_page, series) - start

    if (polls := rise(running.exporter.polls_series)) not in (None, results):
        remark = f"{polls:g} polls ended in {results} intervals of {pause:g} s"
        if not polls:
            raise NoResult(remark)
        print(f"\n{running.exporter.name}'s next figures are rough: {remark}.", flush=True)
        results = polls
    polling = rise("lagwatch_poll_duration_seconds_sum")
    return Cost(
        cpu=cpu / results,
        peak_memory=memory,
        scrape_seconds=statistics.median(scrape.seconds for scrape in scrapes),
        page_bytes=len(scrapes[-1].body),
        series=last_page.count(b"\n") - last_page.count(b"\n#") - 1,
        poll_seconds=polling and polling / results,
        traffic=Traffic(*(round(sum(counts) / results) for counts in zip(*served, strict=True))),
        most_questions=max(broker.requests - broker.fetches for broker in served) / results,
        seconds=seconds / results,
        load=load,
    )
