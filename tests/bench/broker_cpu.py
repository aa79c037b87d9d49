"""The CPU time that one result costs the brokers.

At the usual pace it is lost in what the crowd costs them. So the crowd rests, and results are taken
far more often. That is fair only to exporters that do not follow __consumer_offsets. The brokers' own
request times will not do: they leave out the coordinator's threads and the garbage collector.
"""

import dataclasses
import time

from bench.exporters import Exporter
from bench.running import cpu_seconds, started, value
from bench.shapes import LargeCluster

INTERVAL = 1.0


def _spent(kafka: LargeCluster) -> float:
    return cpu_seconds(*(broker.process for broker in kafka.brokers))


def idle_share(kafka: LargeCluster, seconds: float) -> float:
    """CPU seconds per second, with no exporter."""
    began, before = time.monotonic(), _spent(kafka)
    time.sleep(seconds)
    return (_spent(kafka) - before) / (time.monotonic() - began)


def broker_cpu(exporter: Exporter, kafka: LargeCluster, seconds: float, idle: float) -> tuple[float, float]:
    """The mean for one result, and how many results there were."""
    with started(dataclasses.replace(exporter, interval=INTERVAL), kafka.bootstrap) as running:
        if series := exporter.polls_series:
            # Past the first polls, which also date the backlog, and half way between two.
            time.sleep(5.5 * INTERVAL)
            first = running.scrape()
            began, before = time.monotonic(), _spent(kafka)
            time.sleep(seconds // INTERVAL * INTERVAL)
            spent, elapsed = _spent(kafka) - before, time.monotonic() - began
            results = value(running.scrape().text(), series) - value(first.text(), series)
        else:
            if not exporter.collects_in_scrape:
                time.sleep(5.5 * INTERVAL)  # Past its start-up. It then gathers once for each scrape below.
            running.scrape()
            began, before, results = time.monotonic(), _spent(kafka), 0
            while (elapsed := time.monotonic() - began) < seconds:
                running.scrape()
                results += 1
                time.sleep(max(0, began + results * INTERVAL - time.monotonic()))
            spent = _spent(kafka) - before
    return (spent - idle * elapsed) / max(1, results), results
