"""Large clusters on real Kafka. `python -m bench.shapes NAME` keeps one up, to profile against."""

import argparse
import contextlib
import dataclasses
import itertools
import os
import signal
import socket
from collections.abc import Iterator
from typing import NamedTuple

from rig import Cluster, KafkaError, eventually, free_port
from rig.actors import Actor

INTERVAL = 10.0  # lagwatch's default, and how often a live group commits.

type Lags = dict[tuple[str, str], list[int]]


@dataclasses.dataclass(frozen=True)
class Shape:
    topics: int
    partitions_per_topic: int
    groups: int
    topics_per_group: int
    live_percent: int  # These groups have members and commit. The others are abandoned.
    members: int = 4

    def __str__(self) -> str:
        groups = f"{self.groups:,} groups" if self.groups > 1 else "1 group"
        partitions = self.topics * self.partitions_per_topic
        return f"{partitions:,} partitions, {groups}, {self.commits:,} commits, {self.live_percent}% of them moving"

    @property
    def commits(self) -> int:
        return self.groups * self.topics_per_group * self.partitions_per_topic

    def scaled(self, factor: float) -> "Shape":
        def scale(count: int) -> int:
            return max(1, round(count * factor))

        topics_per_group = scale(self.topics) if self.topics_per_group == self.topics else self.topics_per_group
        return dataclasses.replace(
            self,
            topics=max(scale(self.topics), topics_per_group),
            groups=scale(self.groups),
            topics_per_group=topics_per_group,
        )


REFERENCE = Shape(topics=200, partitions_per_topic=50, groups=1000, topics_per_group=2, live_percent=90)
SHAPES = {
    "reference": REFERENCE,
    "tenfold": dataclasses.replace(REFERENCE, groups=10_000),
    "abandoned": Shape(
        topics=500, partitions_per_topic=2, groups=50_000, topics_per_group=1, live_percent=2, members=1
    ),
    "wide": Shape(topics=400, partitions_per_topic=50, groups=1, topics_per_group=400, live_percent=100),
}


def topic_name(index: int) -> str:
    return f"shop.events.topic-{index:04}"


def group_name(index: int) -> str:
    return f"shop-service-{index:05}"


class Crowd(Actor):
    """The producers and groups of a shape: java/rig/Crowd.java."""

    def move(self, period: float = INTERVAL) -> None:
        """From now on each partition gets records, and each live group commits, once in `period`."""
        self._tell("move", period=period)

    def rest(self) -> None:
        self._tell("rest")

    def commits_done(self) -> int:
        return self._tell("commits_done")

    def lags(self) -> Lags:
        """By group and topic, the true lag of each partition."""
        return {(group, topic): lags for group, topic, lags in self._tell("lags")}


class Traffic(NamedTuple):
    requests: int
    bytes_in: int
    bytes_out: int


class LargeCluster(Cluster):
    """Three brokers without replication, so that they cost little at rest."""

    def __init__(self) -> None:
        super().__init__(
            3,
            controllers=1,
            jvm_options=["-Xms512m", "-Xmx3g"],
            driver_jvm_options=["-Xmx2g"],
            properties={
                "offsets.topic.num.partitions": 50,  # Kafka's default.
                "offsets.topic.replication.factor": 1,
                "group.max.session.timeout.ms": 86_400_000,
                "group.coordinator.append.linger.ms": 0,
                # A commit of 20,000 partitions is one batch.
                "message.max.bytes": 16 << 20,
                "broker.session.timeout.ms": 120_000,
                "broker.heartbeat.interval.ms": 2000,
                # These walk every partition on a timer, which would blur the brokers' CPU time.
                "replica.high.watermark.checkpoint.interval.ms": 86_400_000,
                "log.flush.offset.checkpoint.interval.ms": 86_400_000,
                "log.flush.start.offset.checkpoint.interval.ms": 86_400_000,
                "log.cleaner.backoff.ms": 86_400_000,
                "metric.reporters": "rig.ListenerCounters",
            },
        )
        for broker in self.brokers:
            broker.properties["rig.counters.port"] = free_port()

    def populate(self, shape: Shape) -> Crowd:
        """Call it once for a cluster."""
        topics = [topic_name(index) for index in range(shape.topics)]
        for some in itertools.batched(topics, max(1, 1000 // shape.partitions_per_topic), strict=False):
            self.create_topics(some, shape.partitions_per_topic)
        self._load_coordinators()
        groups = [
            {
                "name": group_name(index),
                "topics": [
                    topics[(index * shape.topics_per_group + nth) % shape.topics]
                    for nth in range(shape.topics_per_group)
                ],
                # Multiplying by a number prime to 100 scatters the live groups.
                "members": shape.members if index * 37 % 100 < shape.live_percent else 0,
            }
            for index in range(shape.groups)
        ]
        return Crowd(self.driver, "crowd", topics=topics, groups=groups, timeout=1800)

    def traffic_served(self) -> Traffic:
        """The brokers' own count on the listener that only exporters use."""
        counts = []
        for broker in self.brokers:
            address = ("127.0.0.1", broker.properties["rig.counters.port"])
            with socket.create_connection(address) as connection, connection.makefile() as lines:
                counts.append([int(line) for line in lines])
        return Traffic(*map(sum, zip(*counts, strict=True)))

    def _load_coordinators(self) -> None:
        self.committed("nobody")  # Makes Kafka create __consumer_offsets.
        self._wait_for_leaders(self.partitions("__consumer_offsets"))
        eventually(self.groups, tolerate=KafkaError)  # Fails while any partition of it loads.


@contextlib.contextmanager
def built(shape: Shape) -> Iterator[tuple[LargeCluster, Crowd]]:
    with LargeCluster() as kafka:
        yield kafka, kafka.populate(shape)


def main() -> None:
    parser = argparse.ArgumentParser(description="Keeps a shape up. SIGUSR1 starts its traffic and SIGUSR2 stops it.")
    parser.add_argument("shape", choices=SHAPES)
    parser.add_argument("--scale", type=float, default=1, help="multiplies topics and groups")
    parser.add_argument("--period", type=float, default=INTERVAL, help="seconds between a group's commits")
    options = parser.parse_args()
    shape = SHAPES[options.shape].scaled(options.scale)
    with built(shape) as (kafka, crowd):
        signal.signal(signal.SIGUSR1, lambda *_: crowd.move(options.period))
        signal.signal(signal.SIGUSR2, lambda *_: crowd.rest())
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        print(f"{shape}\n--kafka.server={kafka.bootstrap}\nmove: kill -USR1 {os.getpid()}", flush=True)
        print(f"rest: kill -USR2 {os.getpid()}\nend:  kill {os.getpid()}", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            while True:
                signal.pause()


if __name__ == "__main__":
    main()
