"""A proxy in front of one broker that knows where Kafka's requests begin and end.

It brings about what a real broker does too briefly, or no longer: a change between two requests of
a poll, a loading coordinator, old request versions. The answers still come from the real broker.
"""

import collections
import contextlib
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

from rig.cluster import Broker, Cluster
from rig.messages import Answer, Api, Request, with_versions
from rig.processes import free_port


class Tap:
    """Make it before the broker starts: the broker then advertises `address` in place of its own.

    advertised: if not, it can be made at any time, and only clients that are given `address` come.
    """

    def __init__(self, broker: Broker, *, advertised: bool = True) -> None:
        self._target = ("127.0.0.1", broker.ports["PLAINTEXT"])
        port = free_port()
        self._server = socket.create_server(("127.0.0.1", port))
        self.address = f"127.0.0.1:{port}"
        if advertised:
            broker.advertised["PLAINTEXT"] = self.address
        self._one_hook_at_a_time = threading.Lock()
        self.reset()

    def __enter__(self) -> Self:
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()

    def reset(self) -> None:
        with self._one_hook_at_a_time:
            self.requests: collections.Counter[int] = collections.Counter()  # By API key.
            self.newest_version: dict[int, int] = {}  # That was used, by API key.
            self.before: dict[int, Callable[[], object]] = {}  # Runs while such a request is held back.
            self.rewrite_request: dict[int, Callable[[bytes], bytes]] = {}
            # While one of these takes its time, later answers on that connection wait, as at a real broker.
            self.rewrite: dict[int, Callable[[Answer], bytes]] = {}

    def once_before(self, api: Api, action: Callable[[], object]) -> threading.Event:
        """Runs `action` before the next such request. The event is set when it has succeeded."""
        done = threading.Event()

        def hook() -> None:
            del self.before[api]
            action()
            done.set()

        self.before[api] = hook
        return done

    def offer(self, newest: Mapping[int, int], *, others: bool) -> None:
        """New connections are offered these versions at most, and other requests only if `others`."""
        self.rewrite[Api.API_VERSIONS] = lambda answer: with_versions(answer, newest, others=others)

    @contextlib.contextmanager
    def holding(self, api: Api) -> Iterator[threading.Event]:
        """Holds back such answers until the block ends. The event is set once one is held."""
        held, released = threading.Event(), threading.Event()

        def hold(answer: Answer) -> bytes:
            held.set()
            released.wait()
            return answer

        self.rewrite[api] = hold
        try:
            yield held
        finally:
            del self.rewrite[api]
            released.set()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._server.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        asked: dict[bytes, Request] = {}  # By correlation id.

        def request(frame: bytes) -> bytes:
            seen = asked[frame[4:8]] = Request(frame)
            with self._one_hook_at_a_time:
                self.requests[seen.api] += 1
                self.newest_version[seen.api] = max(seen.version, self.newest_version.get(seen.api, 0))
                if hook := self.before.get(seen.api):
                    hook()
            return self.rewrite_request.get(seen.api, bytes)(frame)

        def answer(frame: bytes) -> bytes:
            seen = asked.pop(frame[:4])
            if not (rewrite := self.rewrite.get(seen.api)):
                return frame
            body = Answer(frame[4:])
            body.request = seen
            return frame[:4] + rewrite(body)

        with client, contextlib.suppress(OSError), socket.create_connection(self._target) as broker:
            answers = threading.Thread(target=_relay, args=[broker, client, answer], daemon=True)
            answers.start()
            _relay(client, broker, request)
            answers.join()


class TappedCluster(Cluster):
    """Takes Cluster's arguments. lagwatch reaches each broker through its tap, which scope() resets."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.taps = {broker.id: Tap(broker) for broker in self.brokers}
        self.bootstrap = ",".join(tap.address for tap in self.taps.values())

    def __enter__(self) -> Self:
        super().__enter__()
        for tap in self.taps.values():
            self._undo.enter_context(tap)
        return self

    @contextlib.contextmanager
    def scope(self) -> Iterator[None]:
        with super().scope():
            try:
                yield
            finally:
                for tap in self.taps.values():
                    tap.reset()


def _relay(source: socket.socket, sink: socket.socket, change: Callable[[bytes], bytes]) -> None:
    with contextlib.suppress(OSError):
        try:
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for frame in map(change, _frames(source)):
                sink.sendall(len(frame).to_bytes(4) + frame)
        finally:
            sink.shutdown(socket.SHUT_RDWR)


def _frames(source: socket.socket) -> Iterator[bytes]:
    with source.makefile("rb") as stream:
        while (size := int.from_bytes(stream.read(4))) and len(frame := stream.read(size)) == size:
            yield frame
