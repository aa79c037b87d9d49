"""What the records themselves say, to hold lag in seconds against."""

import time
from collections.abc import Mapping

from rig.cluster import Cluster
from rig.exposition import Metrics
from rig.waiting import wait_until

# A record rolls the segment if it is stamped an hour after the segment's first. Needs a quick cleaner.
COMPACTED = {"cleanup.policy": "compact", "segment.ms": 3600_000, "min.cleanable.dirty.ratio": 0}


def stamps_ago(*ages: float) -> list[int]:
    """Timestamps for records that are so many seconds old."""
    now = time.time()
    return [round((now - age) * 1000) for age in ages]


def polled_at(page: Metrics) -> float:
    """The time that the page's ages are measured from."""
    return page.value("lagwatch_last_success_timestamp_seconds")


def true_wait(records: Mapping[int, int], committed: float, now: float) -> float:
    """The age of the first of Cluster.records() at or after `committed`; 0 if it has yet to come."""
    stamp = next((stamp for offset, stamp in records.items() if offset >= committed), None)
    return 0 if stamp is None else max(0, now - stamp / 1000)


def wait_compacted(kafka: Cluster, topic: str, gone: int, partition: int = 0) -> None:
    kafka.configure("broker", "", {"log.cleaner.backoff.ms": 200})
    wait_until(lambda: gone not in kafka.records(topic, partition), f"the compaction of {topic}")
