"""Whether memory levels off over 20,000 polls, while topics, groups and members come and go.

The scale multiplies only the polls. At the shortest interval that lagwatch takes, 20,000 last 33 minutes, and
--scale=0.15 lasts five. In a shorter run, what lagwatch keeps on purpose is still filling in the second quarter.
"""

import dataclasses
import itertools
import statistics
import time
from collections.abc import Sequence
from typing import NamedTuple

from bench import exporters
from bench.comparison import MB
from bench.options import Options
from bench.running import PATIENCE, Running, started, value
from bench.shapes import LargeCluster, Shape, built, topic_name
from bench.tables import print_table
from bench.targets import Target
from rig import wait_until
from rig.actors import Consumer

POLLS = 20_000
INTERVAL = 0.1
FLAGS = [
    "--poll.stale-after=1m",  # The default is six of these short intervals.
    # Memory falls when the groups that stand still become `stopped`. In the second quarter that would hide growth.
    "--status.stall-after=10s",
]
# These groups keep up. Each topic also gets a group that is behind.
SHAPE = Shape(topics=40, partitions_per_topic=50, groups=40, topics_per_group=1, live_percent=100)
# Each partition is written to this often in a run, so that its timeline is full within the first quarter.
WRITES = 1000
SHORTEST_WRITE_PERIOD = 0.5
SHORTEST_ROUND = 1.0
TOPICS_A_ROUND = 3
GROUPS_A_ROUND = 50
PROTOCOLS = ("eager", "cooperative", "consumer")
PADDING = "x" * 100  # Makes a forgotten copy of each name show.
MOST_GROWTH = 1.05


class Visitors(NamedTuple):
    """What one round adds to the cluster, and the next one removes."""

    topics: Sequence[str] = ()
    groups: Sequence[str] = ()
    members: Sequence[Consumer] = ()


class Reading(NamedTuple):
    polls: float
    seconds: float
    resident: float
    descriptors: float
    groups_served: int
    topics_gone: int
    groups_gone: int
    members_gone: int


def _arrive(kafka: LargeCluster, number: int) -> Visitors:
    """New topics and groups. One member joins a new group, and another a group that stays."""
    topics = [f"visiting-topic-{number}-{index}-{PADDING}" for index in range(TOPICS_A_ROUND)]
    groups = [f"visiting-group-{number}-{index}-{PADDING}" for index in range(GROUPS_A_ROUND)]
    kafka.create_topics(topics, 2)
    kafka.produce(topics[0], 5, partition=None)
    kafka.commit_many({group: {(topic, 0): 0} for group, topic in zip(groups, itertools.cycle(topics), strict=False)})
    protocol = PROTOCOLS[number % len(PROTOCOLS)]
    members = [
        kafka.consumer(group, topic, protocol=protocol, client_id=f"visiting-client-{number}-{index}-{PADDING}")
        for index, (group, topic) in enumerate([(groups[0], topics[0]), (f"host-{protocol}", "hosted")])
    ]
    for member in members:
        member.wait_assigned()
    return Visitors(topics, groups, members)


def _leave(kafka: LargeCluster, visitors: Visitors) -> None:
    for member in visitors.members:
        member.close()
    kafka.delete_groups(*visitors.groups)
    kafka.delete_topics(*visitors.topics)


def _commit_at(kafka: LargeCluster, prefix: str, topics: Sequence[str], share: float) -> None:
    """A group for each topic commits that share of the way through each partition."""
    kafka.commit_many(
        {
            f"{prefix}-{topic}": {(topic, index): int(end * share) for index, end in enumerate(kafka.offsets(topic))}
            for topic in topics
        }
    )


def _page_with(running: Running, group: str) -> bytes:
    def page() -> bytes | None:
        text = running.scrape().text()
        return text if f'consumergroup="{group}"'.encode() in text else None

    return wait_until(page, f"{group} to be served", timeout=PATIENCE)


def _churn(kafka: LargeCluster, running: Running, polls: int) -> list[Reading]:
    """One reading a round, each taken once lagwatch has seen that round's groups."""
    topics = [topic_name(index) for index in range(SHAPE.topics)]
    _commit_at(kafka, "standing", topics[::2], 0)
    readings: list[Reading] = []
    visitors = None
    for number in itertools.count():
        began = time.monotonic()
        _commit_at(kafka, "losing", topics[1::2], 0.5)
        earlier, visitors = visitors, _arrive(kafka, number)
        if earlier:
            _leave(kafka, earlier)
        page = _page_with(running, visitors.groups[-1])
        readings.append(
            Reading(
                polls=value(page, "lagwatch_polls_total"),
                seconds=time.monotonic() - running.began,
                resident=value(page, "process_resident_memory_bytes"),
                descriptors=value(page, "process_open_fds"),
                groups_served=page.count(b"\nkafka_consumergroup_status{"),
                topics_gone=number * TOPICS_A_ROUND,
                groups_gone=number * GROUPS_A_ROUND,
                members_gone=number * len(visitors.members),
            )
        )
        if readings[-1].polls >= polls:
            break
        if readings[-1].seconds > PATIENCE + 3 * polls * INTERVAL:
            print(f"\nPolls are too slow here: the run ends after {readings[-1].polls:,.0f} of {polls:,}.", flush=True)
            break
        time.sleep(max(0, began + SHORTEST_ROUND - time.monotonic()))
    return readings


def _print_tenths(readings: Sequence[Reading]) -> None:
    def row(tenth: int) -> list[str]:
        at = next(reading for reading in readings if reading.polls * 10 >= readings[-1].polls * tenth)
        counts = (at.descriptors, at.groups_served, at.topics_gone, at.groups_gone, at.members_gone)
        return [f"{at.polls:,.0f}", f"{at.seconds:,.0f}", f"{at.resident / MB:.1f}", *(f"{n:,.0f}" for n in counts)]

    print_table(
        f"Memory while groups are behind on {SHAPE.topics * SHAPE.partitions_per_topic:,} partitions",
        ["Polls", "Seconds", "Resident MB", "Descriptors", "Groups", "Topics gone", "Groups gone", "Members gone"],
        map(row, range(1, 11)),
    )


def _growth(readings: Sequence[Reading], field: str) -> float:
    quarter = max(1, len(readings) // 4)
    values = [getattr(reading, field) for reading in readings]
    return statistics.median(values[-quarter:]) / statistics.median(values[quarter : 2 * quarter] or values)


def run(options: Options) -> list[Target]:
    polls = max(1, round(POLLS * options.scale))
    exporter = dataclasses.replace(exporters.lagwatch(*FLAGS), interval=INTERVAL)
    with built(SHAPE) as (kafka, crowd):
        kafka.create_topic("hosted", 4)
        crowd.move(max(SHORTEST_WRITE_PERIOD, polls * INTERVAL / WRITES))
        with started(exporter, kafka.bootstrap) as running:
            readings = _churn(kafka, running, polls)
        crowd.rest()  # Raises if the traffic has failed on the way.
    _print_tenths(readings)
    return [
        Target("Resident memory: last quarter ÷ second quarter", _growth(readings, "resident"), MOST_GROWTH),
        Target("Descriptors: last quarter ÷ second quarter", _growth(readings, "descriptors"), MOST_GROWTH),
    ]
