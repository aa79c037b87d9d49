"""Apache Kafka in KRaft mode, one JVM for each broker."""

import base64
import contextlib
import shutil
import signal
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from rig.admin import Settings
from rig.clients import Clients
from rig.driver import Driver
from rig.jars import KAFKA_4, class_archive, java
from rig.processes import Process, free_port
from rig.waiting import wait_until

# Small and quick in place of durable and roomy. A release ignores the settings it does not know.
_DEFAULTS: Settings = {
    "auto.create.topics.enable": False,
    "auto.leader.rebalance.enable": False,
    "num.network.threads": 1,
    "num.io.threads": 3,
    "background.threads": 2,
    "group.coordinator.threads": 1,
    "metric.reporters": "",
    "log.index.size.max.bytes": 65536,
    "log.cleaner.dedupe.buffer.size": 4194304,
    # Tests stamp records with any time they like.
    "log.retention.ms": -1,
    "log.message.timestamp.after.max.ms": 2**63 - 1,
    "offsets.topic.num.partitions": 3,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.min.isr": 1,
    "share.coordinator.state.topic.num.partitions": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.streams.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 500,
    **{
        f"group.{kind}.{setting}": value
        for kind in ("consumer", "share", "streams")
        for setting, value in {
            "heartbeat.interval.ms": 300,
            "min.heartbeat.interval.ms": 100,
            "min.session.timeout.ms": 500,
        }.items()
    },
    "broker.heartbeat.interval.ms": 500,
}


class Broker:
    """Changes to `properties` and `advertised` take effect at the next start."""

    def __init__(self, cluster: "Cluster", node_id: int) -> None:
        self.id = node_id
        self.ports = {listener: free_port() for listener in [*cluster.listeners, "CONTROLLER"]}
        self.advertised = {listener: self.address(listener) for listener in cluster.listeners}
        self.properties: dict[str, object] = {}
        self.process: Process | None = None
        self._cluster = cluster

    def address(self, listener: str = "PLAINTEXT") -> str:
        return f"127.0.0.1:{self.ports[listener]}"

    def launch(self) -> None:
        """Like start(), without waiting."""
        assert not (self.process and self.process.running), f"broker {self.id} is running"
        cluster = self._cluster
        file = cluster.directory / f"broker-{self.id}.properties"
        file.write_text("".join(f"{key}={_java_text(value)}\n" for key, value in self._settings().items()))
        options = [f"-Djava.io.tmpdir={cluster.directory}", *cluster.class_options(cluster.version)]
        command = java(cluster.version, [*options, *cluster.jvm_options], "rig.BrokerMain")
        self.process = Process(
            [*command, file, f"--cluster-id={cluster.id}", *cluster.format_options], file.with_suffix(".log")
        )

    def wait_started(self) -> None:
        self.process.wait_for_port(self.ports["INTERNAL"])
        wait_until(lambda: self.id in self._cluster.live_brokers(), f"broker {self.id} to join the cluster")

    def start(self) -> None:
        self.launch()
        self.wait_started()

    def stop(self) -> None:
        """A controlled shutdown, which hands leadership over first."""
        self.process.stop()

    def kill(self) -> None:
        if self.process:
            self.process.kill()

    def restart(self) -> None:
        self.stop()
        self.start()

    def freeze(self) -> None:
        """Connections stay open, and new ones are accepted, but nothing is answered."""
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self.process.send_signal(signal.SIGCONT)

    def _settings(self) -> Settings:
        cluster = self._cluster
        is_controller = self in cluster.controllers
        bound = self.ports if is_controller else cluster.listeners
        protocols = cluster.listeners | {"CONTROLLER": "PLAINTEXT"}
        replicas = min(3, len(cluster.brokers))
        return {
            **_DEFAULTS,
            "node.id": self.id,
            "process.roles": "broker,controller" if is_controller else "broker",
            "controller.quorum.voters": ",".join(f"{b.id}@{b.address('CONTROLLER')}" for b in cluster.controllers),
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "INTERNAL",
            "listeners": ",".join(f"{name}://{self.address(name)}" for name in bound),
            "advertised.listeners": ",".join(f"{name}://{address}" for name, address in self.advertised.items()),
            "listener.security.protocol.map": ",".join(f"{name}:{kind}" for name, kind in protocols.items()),
            "log.dirs": cluster.directory / f"broker-{self.id}",
            "offsets.topic.replication.factor": replicas,
            "transaction.state.log.replication.factor": replicas,
            "share.coordinator.state.topic.replication.factor": replicas,
            **cluster.properties,
            **self.properties,
        }


class Cluster(Clients):
    """Brokers, with the methods of Admin and Clients to act on them. `with` starts and removes it.

    lagwatch connects to the listener PLAINTEXT. The brokers and the rig's clients use INTERNAL, as
    User:ANONYMOUS, so they go on working whatever is done to the others. Addresses are known
    before the start.

    controllers: how many of the first brokers are also controllers; by default all.
    listeners: further ones, as {name: security protocol}.
    format_options: for `kafka-storage format`, such as --release-version or --add-scram.
    """

    def __init__(
        self,
        brokers: int = 1,
        *,
        version: str = KAFKA_4,
        controllers: int | None = None,
        properties: Settings | None = None,
        listeners: Mapping[str, str] | None = None,
        jvm_options: Sequence[str] = (),
        driver_jvm_options: Sequence[str] = (),
        format_options: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.id = base64.urlsafe_b64encode(b"\0" + uuid.uuid4().bytes[1:]).decode().rstrip("=")
        self.version = version
        self.properties = dict(properties or {})
        self.listeners = {"PLAINTEXT": "PLAINTEXT", "INTERNAL": "PLAINTEXT", **(listeners or {})}
        self.jvm_options = jvm_options
        self.format_options = format_options
        self.brokers = [Broker(self, node_id) for node_id in range(1, brokers + 1)]
        self.controllers = self.brokers[:controllers]
        self.bootstrap = self.address("PLAINTEXT")
        self.internal_bootstrap = self.address("INTERNAL")
        self._driver_jvm_options = driver_jvm_options

    def __enter__(self) -> Self:
        self.directory = Path(tempfile.mkdtemp(prefix="lagwatch-kafka-"))
        with contextlib.ExitStack() as undo:
            undo.callback(shutil.rmtree, self.directory)
            options = [*self.class_options(KAFKA_4), *self._driver_jvm_options]
            self.driver = Driver(self.internal_bootstrap, self.directory, options)
            undo.callback(self.driver.close)
            for broker in self.brokers:
                undo.callback(broker.kill)
                broker.launch()
            for broker in self.brokers:
                broker.wait_started()
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def address(self, listener: str) -> str:
        """The bootstrap servers for one listener, separated by commas."""
        return ",".join(broker.address(listener) for broker in self.brokers)

    def broker(self, node_id: int) -> Broker:
        """Ids start at 1."""
        return self.brokers[node_id - 1]

    def class_options(self, version: str) -> list[str]:
        """Too few JVMs run the older release to repay an archive."""
        return class_archive(_rehearse) if version == KAFKA_4 else []


def _rehearse(directory: Path) -> None:
    """Does what most tests do, and has each JVM list the classes that it loads."""

    class Rehearsal(Cluster):
        def class_options(self, version: str) -> list[str]:
            return [f"-XX:DumpLoadedClassList={directory}/%p.classes"]

    with Rehearsal() as kafka:
        topic = kafka.create_topic("rehearsal")
        kafka.produce(topic, 1)
        kafka.consumer("rehearsal", topic, commit_every=1).wait_assigned()
        kafka.offsets(topic)
        kafka.groups()


def _java_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value).replace("\\", "\\\\").replace("\n", "\\n")
