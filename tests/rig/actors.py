"""Handles on clients that keep running in the driver. Cluster's methods start them."""

import json
import urllib.request
from collections.abc import Sequence
from typing import Any, Self

from rig.admin import Offsets, Partition, rows
from rig.driver import Driver
from rig.waiting import eventually, wait_until
from rig.web import DIRECT


def batch(
    partitions: Sequence[Partition],
    count: int | None = None,
    *,
    timestamps: Sequence[int] = (),
    keys: Sequence[str] = (),
    size: int = 10,
) -> dict[str, object]:
    count = len(timestamps or keys) if count is None else count
    return {"partitions": partitions, "count": count, "timestamps": list(timestamps), "keys": list(keys), "size": size}


class Actor:
    def __init__(self, driver: Driver, kind: str, **arguments: object) -> None:
        self._driver = driver
        self._id: int | None = driver.call("start", kind=kind, **arguments)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self, **how: object) -> None:
        """Shuts the client down cleanly. Does nothing the second time."""
        actor, self._id = self._id, None
        if actor is not None:
            self._driver.call("close", actor=actor, **how)

    def _tell(self, command: str, **arguments: object) -> Any:
        assert self._id is not None, "this client is closed"
        return self._driver.call("tell", actor=self._id, command=command, **arguments)


class Traffic(Actor):
    def set_rate(self, records_per_second: float) -> None:
        self._tell("set_rate", rate=records_per_second)


class Transactions(Actor):
    """The first write opens a transaction, which stays open until commit(), abort() or close()."""

    def produce(self, topic: str, count: int | None = None, *, partition: int = 0, **records: Any) -> None:
        self._tell("produce", **batch([(topic, partition)], count, **records))

    def send_offsets(self, group: str, offsets: Offsets) -> None:
        self._tell("send_offsets", group=group, offsets=rows(offsets))

    def commit(self) -> None:
        """The marker reaches the log a moment later."""
        self._tell("commit")

    def abort(self) -> None:
        self._tell("abort")


class Consumer(Actor):
    def status(self) -> dict[str, Any]:
        """assignment, assignments (how many it was handed), consumed, generation, member_id, last_error."""
        return self._tell("status")

    def assignment(self) -> set[Partition]:
        return {(topic, index) for topic, index in self.status()["assignment"]}

    def wait_assigned(self, count: int | None = None) -> Self:
        """Waits until it owns `count` partitions, or any."""

        def assigned() -> None:
            status = self.status()
            assert status["assignment"] if count is None else len(status["assignment"]) == count, status

        eventually(assigned)
        return self

    def commit(self, offsets: Offsets | None = None) -> None:
        """Commits as a member: these offsets, or its positions."""
        self._tell("commit", offsets=offsets and rows(offsets))

    def pause(self) -> None:
        """Stays a member in good standing, but reads and commits nothing."""
        self._tell("pause")

    def hang(self) -> None:
        """Stops polling. Heartbeats go on, so the next rebalance waits for max.poll.interval.ms."""
        self._tell("hang")

    def resume(self) -> None:
        """Ends a pause or a hang."""
        self._tell("resume")

    def set_rate(self, records_per_second: float) -> None:
        self._tell("set_rate", rate=records_per_second)

    def subscribe(self, *topics: str) -> None:
        self._tell("subscribe", topics=topics)

    def rebalance(self) -> None:
        """Starts a rebalance of a classic group."""
        self._tell("rebalance")

    def crash(self) -> None:
        """Goes without leaving the group, which notices when the session ends."""
        self.close(crash=True)


class ShareConsumer(Actor):
    def hang(self) -> None:
        """Stays a member, and gets no further than its next record."""
        self._tell("hang")

    def recover(self) -> None:
        """Accepts every record from now on, at full speed."""
        self._tell("recover")


class StreamsApp(Actor):
    def wait_running(self) -> Self:
        wait_until(lambda: self._tell("state") == "RUNNING", "the Streams application to run")
        return self

    def pause(self) -> None:
        self._tell("pause")

    def resume(self) -> None:
        self._tell("resume")


class ConnectWorker(Actor):
    url: str

    def add_sink(self, name: str, topic: str) -> None:
        """Starts a connector that reads `topic` as the group connect-NAME."""
        self._put(f"{name}/config", {"connector.class": "rig.DiscardingSink", "topics": topic})

    def pause_sink(self, name: str) -> None:
        """Takes effect a moment later."""
        self._put(f"{name}/pause", {})

    def _put(self, path: str, body: object) -> None:
        request = urllib.request.Request(
            f"{self.url}/connectors/{path}",
            json.dumps(body).encode(),
            {"Content-Type": "application/json"},
            method="PUT",
        )
        # The worker refuses requests while it starts or rebalances.
        eventually(lambda: DIRECT.open(request, timeout=60).close(), tolerate=OSError)
