"""An old cluster on its first day with lagwatch, and then one incident of each kind."""

import contextlib
import itertools
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from rig import Cluster, wait_until
from rig.actors import Consumer

STALL_AFTER = 8  # Seconds, and long enough for a loaded machine's pauses.
JOB_PAUSE = 12
DAY = 86_400_000
CONFIG = f"""
status.stall-after = "{STALL_AFTER}s"
status.blocked-after = "{2 * STALL_AFTER}s"
group = [
  {{ match = "^one-short$", lag-tolerance = 1 }},
  {{ match = "^standby$", lag-tolerance = 50 }},
  {{ match = "^subset$", partial-topics = "^growing$" }},
  {{ match = "^nightly$", stall-after = "26h" }},
]
"""

ABANDONED = [
    *(f"console-consumer-{number}" for number in range(24)),
    *(f"test-{number}" for number in range(8)),
    *(f"retired-{number}" for number in range(4)),
]


class Shop:
    """`services` are the groups that run all the time, until `break_things`."""

    def __init__(self, kafka: Cluster, pool: ThreadPoolExecutor) -> None:
        self.kafka = kafka
        self.services: dict[str, Consumer] = {}
        self._pool = pool
        self._chores: dict[str, tuple[threading.Event, Callable[[], object]]] = {}

    def open(self) -> None:
        kafka, now = self.kafka, int(time.time() * 1000)
        kafka.create_topics(["orders", "archive", "payments", "ledger", "burst", "quiet", "mirrored"])
        kafka.create_topics(["growing", "pair"], 2)
        kafka.create_topic("capped", config={"retention.bytes": 100_000})
        kafka.produce("archive", timestamps=range(now - 6 * DAY, now - 2 * DAY, DAY // 25))
        kafka.commit_many({group: {("archive", 0): number} for number, group in enumerate(ABANDONED)})
        kafka.commit_many({group: {("archive", 0): 50} for group in ("moved-on", "moved-on-and-hangs")})
        kafka.delete_records({("archive", 0): 10})
        kafka.produce("quiet", timestamps=[now - DAY // 2] * 5)
        kafka.produce("mirrored", 200)
        kafka.commit_many(
            {"nightly": {("quiet", 0): 0}, "one-short": {("mirrored", 0): 199}, "standby": {("mirrored", 0): 150}}
        )
        for topic in ("orders", "growing"):
            kafka.traffic(topic, 10)

        for group in ("healthy", "moved-on", "moved-on-and-hangs", "dies", "deleted", "reset", "loops"):
            self._serve(group, "orders", rate=100)
        # Once it is slow, a batch must still take far less than STALL_AFTER.
        self._serve("slow", "orders", rate=100, properties={"max.poll.records": 5})
        self._serve("never-settles", "orders")
        self._serve("half-dies", "orders", "payments")
        self._serve("overtaken", "burst")
        self._serve("near-loss", "capped")
        self._serve("blocked", "ledger", read_committed=True)
        for group in ("stays-on-two", "subset"):
            self._serve(group, assign=kafka.partitions("growing"))
        self._serve("never-commits-one", "pair", commit_every=None)
        for member in self.services.values():
            member.wait_assigned()
        self.services["never-commits-one"].commit({("pair", 0): 0})
        for job in ("job", "job-that-misses"):
            self._repeat(job, JOB_PAUSE, lambda job=job: kafka.commit(job, {("orders", 0): kafka.offsets("orders")[0]}))

    def visit(self) -> None:
        """Someone looks into a topic, and leaves commits behind."""
        for group, client in (("peek", "console-consumer"), ("experiment", "notebook")):
            with self.kafka.consumer(group, "orders", client_id=client):
                wait_until(lambda group=group: self.kafka.committed(group), "a commit")

    def break_things(self, wait_polls: Callable[[int], object]) -> None:
        kafka, services = self.kafka, self.services
        self._end("job-that-misses")
        kafka.grow_topic("growing", 4)
        kafka.produce("growing", 5, partition=3)
        kafka.transactions().produce("ledger", 50)
        kafka.produce("pair", 5, partition=1)
        for group in ("dies", "deleted", "reset"):
            services[group].close()
        for group in ("overtaken", "near-loss", "loops"):
            services[group].pause()
        for group in ("moved-on-and-hangs", "never-settles"):
            services[group].hang()
        kafka.consumer("never-settles", "orders")
        services["slow"].set_rate(5)
        services["half-dies"].subscribe("orders")
        services["half-dies"].wait_assigned(1)
        kafka.produce("payments", 5)
        kafka.produce("capped", 80, size=1000)
        kafka.produce("burst", 4000)
        kafka.delete_records({("mirrored", 0): 200})
        offsets = itertools.cycle([100, 120, 140])
        self._repeat("loops", 0.7, lambda: services["loops"].commit({("orders", 0): next(offsets)}))
        self._repeat("crash-loops", 1, self._crash)

        wait_polls(2 * STALL_AFTER + 10)
        kafka.delete_groups("deleted")
        kafka.commit("reset", {("orders", 0): kafka.offsets("orders")[0]})
        wait_polls(2)  # A commit that moves as members join looks like quick reading.
        self._serve("reset", "orders")
        kafka.delete_records({("burst", 0): 3500})
        services["overtaken"].commit({("burst", 0): 4000})

    def close(self) -> None:
        for name in list(self._chores):
            self._end(name)

    def _serve(self, group: str, *topics: str, **how: object) -> None:
        self.services[group] = self.kafka.consumer(group, *topics, **{"commit_every": 0.5, **how})

    def _crash(self) -> None:
        with self.kafka.consumer("crash-loops", "orders", paused=True) as member:
            member.wait_assigned()
            time.sleep(1)  # The life of the process.

    def _repeat(self, name: str, period: float, chore: Callable[[], object]) -> None:
        ended = threading.Event()

        def repeat() -> None:
            chore()
            while not ended.wait(period):
                chore()

        self._chores[name] = ended, self._pool.submit(repeat).result

    def _end(self, name: str) -> None:
        ended, wait = self._chores.pop(name)
        ended.set()
        wait()


@contextlib.contextmanager
def opened() -> Iterator[Shop]:
    with Cluster() as kafka, ThreadPoolExecutor(8) as pool, contextlib.closing(Shop(kafka, pool)) as shop:
        shop.open()
        yield shop
