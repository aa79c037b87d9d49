"""A proxy in front of one broker that knows where Kafka's requests begin and end.

It brings about what a real broker does too briefly, or no longer: a change between two requests of
a poll, a loading coordinator, old request versions. The answers still come from the real broker.
"""

import collections
import contextlib
import enum
import socket
import struct
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Self

from rig.cluster import Broker
from rig.processes import free_port


class Api(enum.IntEnum):
    """The requests that change nothing."""

    FETCH = 1
    LIST_OFFSETS = 2
    METADATA = 3
    OFFSET_FETCH = 9
    FIND_COORDINATOR = 10
    DESCRIBE_GROUPS = 15
    LIST_GROUPS = 16
    API_VERSIONS = 18
    OFFSET_FOR_LEADER_EPOCH = 23
    DESCRIBE_CONFIGS = 32
    DESCRIBE_CLUSTER = 60
    CONSUMER_GROUP_DESCRIBE = 69


class Tap:
    """Make it before the broker starts: the broker then advertises `address` in place of its own."""

    def __init__(self, broker: Broker) -> None:
        self._target = ("127.0.0.1", broker.ports["PLAINTEXT"])
        port = free_port()
        self._server = socket.create_server(("127.0.0.1", port))
        self.address = broker.advertised["PLAINTEXT"] = f"127.0.0.1:{port}"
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
            self.before: dict[int, Callable[[], object]] = {}  # Runs while such a request is held back.
            self.rewrite: dict[int, Callable[[bytes], bytes]] = {}  # Gets an answer after its correlation id.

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

        def cap(answer: bytes) -> bytes:
            # ApiVersions v3: an error, a compact array of (key, oldest, newest, no tags), then the rest.
            end = 3 + 7 * (answer[2] - 1)
            offered = [
                struct.pack(">hhhx", key, oldest, min(version, newest.get(key, version)))
                for key, oldest, version in struct.iter_unpack(">hhhx", answer[3:end])
                if others or key in newest or key == Api.API_VERSIONS
            ]
            return answer[:2] + bytes([len(offered) + 1]) + b"".join(offered) + answer[end:]

        self.rewrite[Api.API_VERSIONS] = cap

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._server.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        asked: dict[bytes, int] = {}  # API keys by correlation id.

        def request(frame: bytes) -> bytes:
            api = asked[frame[4:8]] = int.from_bytes(frame[:2])
            with self._one_hook_at_a_time:
                self.requests[api] += 1
                if hook := self.before.get(api):
                    hook()
            return frame

        def answer(frame: bytes) -> bytes:
            rewrite = self.rewrite.get(asked.pop(frame[:4]))
            return frame[:4] + rewrite(frame[4:]) if rewrite else frame

        with client, contextlib.suppress(OSError), socket.create_connection(self._target) as broker:
            answers = threading.Thread(target=_relay, args=[broker, client, answer], daemon=True)
            answers.start()
            _relay(client, broker, request)
            answers.join()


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
