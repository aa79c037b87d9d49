"""The line to java/rig/Driver.java, the JVM in which a cluster's clients run."""

import itertools
import json
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from rig.jars import KAFKA_4, java
from rig.processes import Process


class KafkaError(Exception):
    """A Java client failed. The text begins with the exception's class."""


class Driver:
    """Any number of threads may call at once. The clients are always the newest release's."""

    def __init__(self, bootstrap: str, directory: Path, jvm_options: Sequence[str]) -> None:
        command = java(
            KAFKA_4, [f"-Dbootstrap={bootstrap}", f"-Djava.io.tmpdir={directory}", *jvm_options], "rig.Driver"
        )
        self.process = Process(command, directory / "driver.log", piped=True)
        self._ids = itertools.count()
        self._pending: dict[int, Future[dict[str, Any]]] = {}
        self._writing = threading.Lock()
        threading.Thread(target=self._read_answers, daemon=True).start()

    def call(self, op: str, *, timeout: float = 180, **arguments: object) -> Any:
        __tracebackhide__ = True
        self.process.require_running()
        answered: Future[dict[str, Any]] = Future()
        with self._writing:
            request_id = next(self._ids)
            self._pending[request_id] = answered
            self.process.popen.stdin.write(json.dumps({"id": request_id, "op": op, **arguments}).encode() + b"\n")
            self.process.popen.stdin.flush()
        answer = answered.result(timeout)
        if "error" in answer:
            raise KafkaError(f"{answer['error']} (in {op})")
        return answer["result"]

    def close(self) -> None:
        self.process.kill()
        self.process.popen.stdin.close()

    def _read_answers(self) -> None:
        with self.process.popen.stdout as answers:
            for line in answers:
                answer = json.loads(line)
                self._pending.pop(answer["id"]).set_result(answer)
        for answered in list(self._pending.values()):
            answered.set_result({"error": "the driver ended"})
