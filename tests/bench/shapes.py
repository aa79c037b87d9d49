"""Large clusters on real Kafka. `python -m bench.shapes NAME` keeps one up, to profile against."""

import argparse
import contextlib
import dataclasses
import itertools
import os
import signal
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self

from rig import Cluster, KafkaError, eventually, free_port
from rig.actors import Actor
from rig.link import Link
from rig.pki import Certificate

INTERVAL = 10.0  # lagwatch's default, and how often a live group commits.
_SCRAM_MODULE = "org.apache.kafka.common.security.scram.ScramLoginModule"

type Lags = dict[tuple[str, str], list[int | None]]


@dataclasses.dataclass(frozen=True)
class Shape:
    topics: int
    partitions_per_topic: int
    groups: int
    topics_per_group: int
    live_percent: int  # These groups have members and commit. The others are abandoned.
    members: int = 4
    protocol: str = "classic"  # Or "consumer", "streams" or "share". All share groups must be live.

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
    "consumer": dataclasses.replace(REFERENCE, protocol="consumer"),
    # Brokers write each acknowledgement to a log, and two cores cannot do that for 100,000 partitions.
    "share": Shape(
        topics=100, partitions_per_topic=10, groups=1000, topics_per_group=1, live_percent=100, protocol="share"
    ),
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

    def do_without(self, broker: int) -> None:
        """While it rests. That broker's partitions and groups stand still from now on, and their lag is None."""
        self._tell("do_without", broker=broker)

    def commits_done(self) -> int:
        return self._tell("commits_done")

    def lags(self) -> Lags:
        """By group and topic, the true lag of each partition."""
        return {(group, topic): lags for group, topic, lags in self._tell("lags")}


class Traffic(NamedTuple):
    requests: int
    bytes_in: int
    bytes_out: int
    fetches: int  # Among the requests.

    @property
    def bytes(self) -> int:
        return self.bytes_in + self.bytes_out

    def since(self, earlier: Self) -> "Traffic":
        return Traffic(*(now - then for now, then in zip(self, earlier, strict=True)))


class LargeCluster(Cluster):
    """Three brokers without replication, so that they cost little at rest.

    The listener DISTANT is behind `links`, which are the caller's to start. SECURED takes TLS and SCRAM.
    """

    def __init__(self, certificate: Certificate) -> None:
        super().__init__(
            3,
            controllers=1,
            listeners={"DISTANT": "PLAINTEXT", "SECURED": "SASL_SSL"},
            jvm_options=["-Xms512m", "-Xmx3g"],
            driver_jvm_options=["-Xmx2g"],
            properties={
                "offsets.topic.num.partitions": 50,  # Kafka's default.
                "offsets.topic.replication.factor": 1,
                "group.max.session.timeout.ms": 86_400_000,
                **{
                    f"group.{kind}.{setting}": value
                    for kind in ("consumer", "streams", "share")
                    for setting, value in {
                        "session.timeout.ms": 86_400_000,
                        "max.session.timeout.ms": 86_400_000,
                        "assignment.interval.ms": 0,
                    }.items()
                },
                "share.coordinator.state.topic.num.partitions": 6,
                "share.coordinator.state.topic.replication.factor": 1,
                "share.coordinator.append.linger.ms": 0,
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
                "ssl.keystore.type": "PEM",
                "ssl.keystore.location": certificate.keystore(),
                "sasl.enabled.mechanisms": "SCRAM-SHA-512",
                "listener.name.secured.scram-sha-512.sasl.jaas.config": f"{_SCRAM_MODULE} required;",
            },
        )
        self.certificate = certificate
        self.links = [Link(broker, "DISTANT") for broker in self.brokers]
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
        return Crowd(self.driver, "crowd", topics=topics, groups=groups, protocol=shape.protocol, timeout=1800)

    def traffic_served(self) -> list[Traffic]:
        """Each running broker's own count on the listeners that only exporters use."""
        counts = []
        for broker in self.brokers:
            if broker.process.running:
                address = ("127.0.0.1", broker.properties["rig.counters.port"])
                with socket.create_connection(address) as connection, connection.makefile() as lines:
                    counts.append(Traffic(*map(int, lines)))
        return counts

    def _load_coordinators(self) -> None:
        self.committed("nobody")  # Makes Kafka create __consumer_offsets.
        self._wait_for_leaders(self.partitions("__consumer_offsets"))
        eventually(self.groups, tolerate=KafkaError)  # Fails while any partition of it loads.


@contextlib.contextmanager
def built(shape: Shape) -> Iterator[tuple[LargeCluster, Crowd]]:
    with contextlib.ExitStack() as running:
        directory = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="lagwatch-bench-")))
        kafka = running.enter_context(LargeCluster(Certificate(directory, "broker", names="IP:127.0.0.1")))
        for link in kafka.links:
            running.enter_context(link)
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
