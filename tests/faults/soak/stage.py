"""The cluster that the faults befall, and what is known to be true of it."""

import contextlib
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from rig import Cluster, KafkaError, eventually
from rig.actors import Actor
from rig.link import Link

OFFSETS = "__consumer_offsets"
CLIENT_ID = "lagwatch"
TOPIC = "ledger"
PARTITIONS = 3
BUSY = [f"busy-{number}" for number in range(4)]
# Each of these commits about twice a minute.
QUIET = [f"quiet-{number}" for number in range(100)]
# Groups of real consumers, each named after its protocol.
TEAMS = ["eager", "consumer"]


class Bounds(NamedTuple):
    """By partition."""

    acknowledged: list[int]
    attempted: list[int]


class Books(NamedTuple):
    ends: Bounds
    commits: dict[str, Bounds]


class Ledger(Actor):
    """The writer of TOPIC, and of the commits of BUSY and QUIET: java/rig/Ledger.java."""

    def books(self) -> Books:
        books = self._tell("books")
        return Books(Bounds(*books["ends"]), {group: Bounds(*bounds) for group, bounds in books["commits"].items()})


@dataclass
class Stage:
    kafka: Cluster
    links: list[Link]
    ledger: Ledger
    began: float  # On the monotonic clock; no record is older.
    clock_file: Path  # Read by libfaketime.
    clock_offset: int = 0
    passing_topics: dict[str, int] = field(default_factory=dict)  # Their partitions, which have one replica.
    passing_groups: dict[str, int] = field(default_factory=dict)  # Their commit on partition 0 of TOPIC.

    def set_clock(self, offset: int) -> None:
        self.clock_offset = offset
        draft = self.clock_file.with_suffix(".new")
        draft.write_text(f"{offset:+}\n")
        draft.replace(self.clock_file)

    def layout(self) -> list[dict[str, Any]]:
        return [partition for topic in (TOPIC, OFFSETS) for partition in self.kafka.describe_topic(topic)]

    def wait_for_replicas(self) -> None:
        def in_sync() -> None:
            assert self.kafka.live_brokers() == [1, 2, 3]
            assert all(len(partition["isr"]) == 3 for partition in self.layout())

        eventually(in_sync, timeout=180, tolerate=(AssertionError, KafkaError))

    def wait_healthy(self) -> list[dict[str, Any]]:
        """Until Kafka's own client gets all that lagwatch needs. Returns the layout."""

        def healthy() -> list[dict[str, Any]]:
            layout = self.layout()
            assert self.kafka.groups().keys() == {*BUSY, *QUIET, *TEAMS, *self.passing_groups}
            for topic in (TOPIC, *self.passing_topics):
                self.kafka.offsets(topic)
            return layout

        self.wait_for_replicas()
        return eventually(healthy, timeout=180, tolerate=(AssertionError, KafkaError))


@contextlib.contextmanager
def staged() -> Iterator[Stage]:
    kafka = Cluster(3, properties={"broker.session.timeout.ms": 4000, "min.insync.replicas": 2})
    with contextlib.ExitStack() as running:
        links = [running.enter_context(Link(broker)) for broker in kafka.brokers]
        running.enter_context(kafka)
        kafka.bootstrap = ",".join(link.address for link in links)
        began = time.monotonic()
        kafka.create_topic(TOPIC, PARTITIONS, replicas=3)
        kafka.commit_many({group: dict.fromkeys(kafka.partitions(TOPIC), 0) for group in BUSY + QUIET})
        for team in TEAMS:
            kafka.consumer(team, TOPIC, protocol=team, commit_every=1).wait_assigned()
        ledger = Ledger(kafka.driver, "ledger", partitions=kafka.partitions(TOPIC), busy=BUSY, quiet=QUIET)
        directory = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="lagwatch-clock-")))
        stage = Stage(kafka, links, ledger, began, directory / "offset")
        stage.set_clock(0)
        yield stage
