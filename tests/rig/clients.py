"""Starts Kafka's own producers and consumers. `properties` are Java client properties, and win."""

import contextlib
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rig.actors import Actor, ConnectWorker, Consumer, ShareConsumer, StreamsApp, Traffic, Transactions, batch
from rig.admin import Admin, Partition, Settings
from rig.processes import free_port

# The session is long so that a loaded machine causes no rebalance; the heartbeat makes wanted ones quick.
_CLASSIC = {"session.timeout.ms": 30000, "heartbeat.interval.ms": 200}
_PROTOCOLS: dict[str, Settings] = {
    "eager": _CLASSIC | {"partition.assignment.strategy": "org.apache.kafka.clients.consumer.RangeAssignor"},
    "cooperative": _CLASSIC
    | {"partition.assignment.strategy": "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"},
    "consumer": {"group.protocol": "consumer"},
}


class Clients(Admin):
    """Part of Cluster."""

    directory: Path

    def __init__(self) -> None:
        super().__init__()
        self._actors: list[Actor] = []

    @contextlib.contextmanager
    def scope(self) -> Iterator[None]:
        """On leaving, closes the clients and deletes the topics that were made inside."""
        actors, topics = len(self._actors), len(self._created_topics)
        try:
            yield
        finally:
            with ThreadPoolExecutor(max_workers=16) as pool:
                list(pool.map(Actor.close, self._actors[actors:]))
            self.delete_topics(*self.topics().intersection(self._created_topics[topics:]))
            del self._actors[actors:], self._created_topics[topics:]

    def produce(
        self,
        topic: str,
        count: int | None = None,
        *,
        partition: int | None = 0,
        properties: Settings | None = None,
        **records: Any,
    ) -> None:
        """Writes `count` records to a partition, or with partition=None to each.

        `records`: timestamps (milliseconds) and keys, one for each record; size, in bytes.
        """
        partitions = self.partitions(topic) if partition is None else [(topic, partition)]
        self.driver.call("produce", properties=properties, **batch(partitions, count, **records))

    def records(self, topic: str, partition: int = 0) -> dict[int, int]:
        """The timestamp of every record in a partition, by offset."""
        return dict(self.driver.call("read", topic=topic, partition=partition))

    def traffic(self, topic: str, rate: float, *, size: int = 10, properties: Settings | None = None) -> Traffic:
        """Writes `rate` records a second, spread over the topic's partitions."""
        return self._start(Traffic, "traffic", {}, properties, partitions=self.partitions(topic), rate=rate, size=size)

    def transactions(self, properties: Settings | None = None) -> Transactions:
        defaults = {"transactional.id": str(uuid.uuid4()), "transaction.timeout.ms": 900000}
        return self._start(Transactions, "transactions", defaults, properties)

    def consumer(
        self,
        group: str,
        *topics: str,
        assign: Sequence[Partition] | None = None,
        protocol: str = "eager",
        instance_id: str | None = None,
        client_id: str | None = None,
        commit_every: float | None = 0,
        rate: float = 0,
        paused: bool = False,
        read_committed: bool = False,
        properties: Settings | None = None,
    ) -> Consumer:
        """Starts a consumer at the group's commit, or else the log's start. It joins a moment later.

        assign: read these partitions without joining the group.
        protocol: "eager" or "cooperative" (both classic), or "consumer".
        instance_id: be a static member.
        commit_every: seconds between commits; 0 after every poll that moved; None only when told.
        rate: records a second at most.
        """
        defaults = {
            "group.id": group,
            "enable.auto.commit": False,
            "allow.auto.create.topics": False,
            "auto.offset.reset": "earliest",
            "fetch.max.wait.ms": 200,
            "max.poll.records": max(1, int(rate / 5)) if rate else 500,
            "isolation.level": "read_committed" if read_committed else "read_uncommitted",
            **_PROTOCOLS[protocol],
        }
        if instance_id is not None:
            defaults["group.instance.id"] = instance_id
        if client_id is not None:
            defaults["client.id"] = client_id
        behaviour = {"commit_every": commit_every, "rate": rate, "paused": paused}
        return self._start(Consumer, "consumer", defaults, properties, topics=topics, assign=assign, **behaviour)

    def share_consumer(
        self, group: str, *topics: str, rate: float = 0, poison: int | None = None, properties: Settings | None = None
    ) -> ShareConsumer:
        """Starts a member of a share group. A new group begins at the end, unless start_share_group() came first.

        rate: records a second at most.
        poison: an offset that it releases a few times, and then holds.
        """
        defaults: dict[str, object] = {"group.id": group, "fetch.max.wait.ms": 200}
        if rate or poison is not None:
            defaults |= {"share.acquire.mode": "record_limit", "max.poll.records": max(1, int(rate / 5))}
        return self._start(
            ShareConsumer, "share_consumer", defaults, properties, topics=topics, rate=rate, poison=poison
        )

    def streams(
        self,
        application: str,
        source: str,
        sink: str,
        *,
        protocol: str = "classic",
        exactly_once: bool = False,
        paused: bool = False,
        merge: str | None = None,
        rate: float = 0,
        properties: Settings | None = None,
    ) -> StreamsApp:
        """Starts a Streams application that copies `source` to `sink`; `protocol` may be "streams".

        merge: a second source. The two then pass through a repartition topic.
        rate: records a second at most.
        """
        defaults = {
            "application.id": application,
            "group.protocol": protocol,
            "processing.guarantee": "exactly_once_v2" if exactly_once else "at_least_once",
            "commit.interval.ms": 200,
            "state.dir": str(self.directory / f"streams-{uuid.uuid4()}"),
            **(_CLASSIC if protocol == "classic" else {}),
        }
        if rate:
            defaults["max.poll.records"] = 1
        topology = {"source": source, "merge": merge, "sink": sink, "rate": rate}
        return self._start(StreamsApp, "streams", defaults, properties, paused=paused, **topology)

    def connect_worker(self, group: str, properties: Settings | None = None) -> ConnectWorker:
        url = f"http://127.0.0.1:{free_port()}"
        defaults: dict[str, object] = {
            "group.id": group,
            "listeners": url,
            "plugin.discovery": "service_load",
            "key.converter": "org.apache.kafka.connect.storage.StringConverter",
            "value.converter": "org.apache.kafka.connect.storage.StringConverter",
            "offset.flush.interval.ms": 200,
            "offset.storage.partitions": 1,
            "status.storage.partitions": 1,
        }
        for store in ("config", "offset", "status"):
            defaults |= {f"{store}.storage.topic": f"{group}-{store}", f"{store}.storage.replication.factor": 1}
        worker = self._start(ConnectWorker, "connect", defaults, properties)
        worker.url = url
        return worker

    def _start[T: Actor](
        self, handle: type[T], kind: str, defaults: Settings, properties: Settings | None, **arguments: object
    ) -> T:
        actor = handle(self.driver, kind, properties={**defaults, **(properties or {})}, **arguments)
        self._actors.append(actor)
        return actor
