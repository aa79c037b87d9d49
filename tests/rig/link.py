"""A bad network in front of one broker: a proxy that delays, holds, cuts and truncates plain bytes."""

import asyncio
import contextlib
import threading
import time
from typing import Self

from rig.cluster import Broker
from rig.processes import free_port


class Link:
    """Make it before the broker starts: on `listener` the broker then advertises `address`.

    source: the loopback address that the broker sees its clients come from.

    The attributes may be set from any thread.
    """

    def __init__(self, broker: Broker, listener: str = "PLAINTEXT", *, source: str = "127.0.0.1") -> None:
        self._source = source
        self.round_trip = 0.0  # Seconds added.
        self.refusing = False  # New connections are closed at once.
        self.answer_budget: int | None = None  # A connection breaks in mid-answer after this many more bytes.
        self._target = broker.ports[listener]
        self._port = free_port()
        self.address = broker.advertised[listener] = f"127.0.0.1:{self._port}"
        self._clients: set[asyncio.StreamWriter] = set()

    def __enter__(self) -> Self:
        listening = threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._listen(listening)], daemon=True)
        self._thread.start()
        assert listening.wait(60), "the proxy did not start"
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._closed.set)
        self._thread.join()

    def cut(self) -> None:
        """Breaks the open connections."""
        self._loop.call_soon_threadsafe(lambda: [client.transport.abort() for client in self._clients])

    async def _listen(self, listening: threading.Event) -> None:
        self._loop, self._closed = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._serve, "127.0.0.1", self._port)
        listening.set()
        await self._closed.wait()
        server.close()

    async def _serve(self, from_client: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        with contextlib.closing(client), contextlib.suppress(OSError, asyncio.CancelledError):
            if self.refusing:
                return
            from_broker, broker = await asyncio.open_connection("127.0.0.1", self._target, local_addr=(self._source, 0))
            self._clients.add(client)
            try:
                await asyncio.gather(self._relay(from_client, broker), self._relay(from_broker, client))
            finally:
                self._clients.remove(client)

    async def _relay(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        in_transit: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()
        delivery = asyncio.create_task(self._deliver(in_transit, sink))
        with contextlib.suppress(OSError):
            while data := await source.read(1 << 18):
                in_transit.put_nowait((time.monotonic() + self.round_trip / 2, data))
        in_transit.put_nowait((0, b""))
        await delivery

    async def _deliver(self, in_transit: asyncio.Queue[tuple[float, bytes]], sink: asyncio.StreamWriter) -> None:
        with contextlib.closing(sink):
            budget = None
            while True:
                due, data = await in_transit.get()
                await asyncio.sleep(due - time.monotonic())
                if not data or sink.is_closing():
                    return
                if sink not in self._clients or (allowed := self.answer_budget) is None:
                    budget = None
                elif budget is None:
                    budget = allowed
                sink.write(data[:budget])
                if budget is not None and (budget := budget - len(data)) <= 0:
                    return
