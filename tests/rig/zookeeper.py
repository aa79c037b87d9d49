"""A real ZooKeeper server, from Kafka 3's jars."""

import json
import shutil
import socket
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from rig.jars import framework_java
from rig.processes import Process, free_port
from rig.waiting import eventually


class ZooKeeper:
    """`with` starts and removes it."""

    def __init__(self) -> None:
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        self.directory = Path(tempfile.mkdtemp(prefix="lagwatch-zookeeper-"))
        command = [*framework_java("zookeeper", [], "ZooKeeperWriter"), self.address]
        self._writer = Process(command, self.directory / "writer.log", piped=True)
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._writer.kill()
        self.server.kill()
        shutil.rmtree(self.directory)

    def start(self, *, empty: bool = False) -> None:
        """After server.kill(), with the data that it had unless `empty`."""
        data = self.directory / "data"
        if empty:
            shutil.rmtree(data)
        settings = {
            "dataDir": data,
            "clientPort": self.port,
            "clientPortAddress": "127.0.0.1",
            "tickTime": 100,
            "maxSessionTimeout": 60_000,
            "forceSync": "no",
            "preAllocSize": 1024,
            "admin.enableServer": "false",
            "4lw.commands.whitelist": "mntr",
        }
        file = self.directory / "zoo.cfg"
        file.write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        command = framework_java("zookeeper", [], "org.apache.zookeeper.server.quorum.QuorumPeerMain")
        self.server = Process([*command, file], self.directory / "server.log")
        self.server.wait_for_port(self.port)
        eventually(self.clients, tolerate=(KeyError, OSError))

    def write(self, changes: Mapping[str, str | bool | None]) -> None:
        """By path, in order: text creates or sets a node, None deletes a tree, False forbids reading."""
        self._writer.popen.stdin.write(json.dumps(changes).encode() + b"\n")
        self._writer.popen.stdin.flush()
        assert self._writer.popen.stdout.readline() == b"done\n", self._writer.log[-4000:]

    def clients(self) -> int:
        """How many are connected. The server hangs up on a session that expires."""
        with socket.create_connection(("127.0.0.1", self.port), timeout=10) as connection:
            connection.sendall(b"mntr")
            lines = connection.makefile().read().splitlines()
        return int(dict(line.split("\t") for line in lines if "\t" in line)["zk_num_alive_connections"]) - 1
