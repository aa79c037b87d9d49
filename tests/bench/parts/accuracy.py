"""The error of lag in seconds against the records' own timestamps, and the probes it takes.

Each shape of traffic has a topic with a day of history and live writes. Each group reads one partition, so
that its uncertainty is that partition's. One lagwatch has every right, and another only Describe.
"""

import bisect
import contextlib
import itertools
import math
import random
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from bench.options import Options
from bench.tables import print_table
from bench.targets import Target
from bench.traffic_shapes import DAY, SHAPES, superseded_keys
from rig import Cluster, Lagwatch, Metrics, wait_until
from rig.admin import Partition
from rig.truth import COMPACTED, polled_at, stamps_ago, wait_compacted

INTERVAL = 10
COLD_POLL = 3
WARM_POLLS = range(6, 19)
PARTITIONS = 20
GROUPS_OF_A_KIND = 5  # On each partition.
# A record is stamped a moment before it is in the log, and the page is dated a moment after the log was read.
STAMP_SLACK = 0.1

_BROKER = {
    "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
    "super.users": "User:ANONYMOUS",
    "sasl.enabled.mechanisms": "PLAIN",
    "listener.name.sasl.plain.sasl.jaas.config": "org.apache.kafka.common.security.plain.PlainLoginModule "
    'required user_describer="describer";',
}


@dataclass
class Reader:
    group: str
    shape: str
    kind: str
    partition: Partition
    offset: int
    stride: float  # Records a poll, give or take half.
    polls_left: float = math.inf  # Until it stands.


class Result(NamedTuple):
    error: float | None  # In targets; None without a value.
    covered: bool


class Records:
    def __init__(self, kafka: Cluster, partition: Partition) -> None:
        self.stamps = kafka.records(*partition)
        self.offsets = list(self.stamps)

    def after_reading(self, count: int, committed: int) -> int:
        """The commit once `count` more records are read. Those written since this was made have no gaps."""
        last = bisect.bisect_left(self.offsets, committed) + count - 1
        if count == 0 or committed > self.offsets[-1]:
            return committed + count
        return self.offsets[min(last, len(self.offsets) - 1)] + 1 + max(0, last - len(self.offsets) + 1)

    def wait(self, committed: float, end: float, now: float) -> float:
        index = bisect.bisect_left(self.offsets, committed)
        unread = index < len(self.offsets) and self.offsets[index] < end
        return now - self.stamps[self.offsets[index]] / 1000 if unread else 0


def _read(kafka: Cluster, readers: list[Reader]) -> dict[Partition, Records]:
    return {partition: Records(kafka, partition) for partition in {reader.partition for reader in readers}}


def _log_uniform(rng: random.Random, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()


def _compact(kafka: Cluster, topic: str) -> None:
    """Once and for all, so that the records read at the end are those that were there throughout."""
    kafka.configure("topic", topic, {"segment.ms": 1})
    kafka.produce(topic, partition=None, keys=["superseded"])
    last_records = [end - 1 for end in kafka.offsets(topic)]
    for _ in range(3):
        kafka.produce(topic, partition=None, keys=["superseded"])
    for index, offset in enumerate(last_records):
        wait_compacted(kafka, topic, gone=offset, partition=index)
    kafka.configure("topic", topic, {"segment.ms": DAY * 1000, "min.cleanable.dirty.ratio": 1})


def _write_history(kafka: Cluster, shape: str, partitions: int) -> list[Reader]:
    compacted = shape == "compacted"
    config = COMPACTED if compacted else None
    topic = kafka.create_topic(shape.replace(" ", "-"), partitions, config=config)
    readers = []
    for index in range(partitions):
        rng = random.Random(f"{shape} {index}")
        ages = list(SHAPES[shape].ages(rng))
        keys = superseded_keys(rng, len(ages)) if compacted else ()
        kafka.produce(topic, partition=index, timestamps=stamps_ago(*ages), keys=keys)
        for kind, serial in itertools.product(("standing", "moving"), range(GROUPS_OF_A_KIND)):
            age = _log_uniform(rng, max(60, ages[-1]), DAY)
            offset = sum(older > age for older in ages)
            stride = _log_uniform(rng, 1, 200) if kind == "moving" else 0
            readers.append(Reader(f"{topic}-{index}-{kind}-{serial}", shape, kind, (topic, index), offset, stride))
        # One more keeps up, and stops while it is watched.
        stops = rng.randrange(COLD_POLL, WARM_POLLS.stop)
        readers.append(Reader(f"{topic}-{index}-stops", shape, "standing", (topic, index), len(ages), 1e6, stops))
    if compacted:
        _compact(kafka, topic)
    return readers


@contextlib.contextmanager
def _live_traffic(kafka: Cluster, topics: dict[str, str]) -> Iterator[None]:
    ended = threading.Event()

    def write(shape: str) -> None:
        for tick in itertools.takewhile(lambda _: not ended.wait(2), itertools.count()):
            if count := SHAPES[shape].live(tick):
                kafka.produce(topics[shape], partition=None, keys=[f"{tick}-{i}" for i in range(count)])

    with ThreadPoolExecutor(len(topics)) as pool:
        writers = [pool.submit(write, shape) for shape in topics]
        try:
            yield
        finally:
            ended.set()
        for writer in writers:
            writer.result()


def _move(kafka: Cluster, readers: list[Reader], history: dict[Partition, Records], rng: random.Random) -> None:
    ends = {topic: kafka.offsets(topic) for topic in {reader.partition[0] for reader in readers}}
    moving = [reader for reader in readers if reader.stride and reader.polls_left > 0]
    for reader in moving:
        topic, index = reader.partition
        step = int(reader.stride * rng.uniform(0.5, 1.5) + rng.random())
        reader.offset = min(ends[topic][index], history[reader.partition].after_reading(step, reader.offset))
        reader.polls_left -= 1
    kafka.commit_many({reader.group: {reader.partition: reader.offset} for reader in moving})


def _page_of_poll(lagwatch: Lagwatch, poll: int) -> str:
    """As text: parsing waits for the end, so as to take no time from lagwatch."""

    def reached() -> str | None:
        text = lagwatch.get("/metrics").body.decode()
        return text if float(text.rpartition("\nlagwatch_polls_total ")[2].partition("\n")[0]) >= poll else None

    return wait_until(reached, f"poll {poll}")


def _judge(page: Metrics, readers: list[Reader], records: dict[Partition, Records]) -> Iterator[tuple[Reader, Result]]:
    """Only readers with a record to read count: a zero is no feat."""
    committed, lag, seconds, uncertainty = (
        page.by("consumergroup", f"kafka_consumergroup_{name}")
        for name in ("current_offset", "lag", "lag_seconds", "lag_uncertainty_seconds")
    )
    now = polled_at(page)
    for reader in readers:
        group = reader.group
        truth = records[reader.partition].wait(committed[group], committed[group] + lag[group], now)
        if truth > 0 and group not in seconds:
            yield reader, Result(None, covered=True)
        elif truth > 0:
            error = abs(seconds[group] - truth)
            yield reader, Result(error / max(INTERVAL, truth / 50), error <= uncertainty[group] + STAMP_SLACK)


def _row(results: list[Result]) -> list[str]:
    errors = sorted(result.error for result in results if result.error is not None)
    return [
        str(len(results)),
        f"{1 - len(errors) / len(results):.1%}",
        f"{errors[len(errors) // 2]:.2f}",
        f"{errors[len(errors) * 99 // 100]:.2f}",
        f"{sum(error <= 1 for error in errors) / len(errors):.1%}",
        f"{sum(result.covered for result in results if result.error is not None) / len(errors):.1%}",
    ]


def _report(rights: str, pages: list[Metrics], readers: list[Reader], records: dict[Partition, Records]) -> None:
    polls = {page.value("lagwatch_polls_total"): page for page in pages}
    if COLD_POLL not in polls:
        raise RuntimeError("the third poll's page was missed: this machine is too busy for a benchmark")
    warm = [page for poll, page in polls.items() if poll in WARM_POLLS]
    results = defaultdict(list)
    for phase, chosen in [("cold", [polls[COLD_POLL]]), ("warm", warm)]:
        for reader, result in itertools.chain.from_iterable(_judge(page, readers, records) for page in chosen):
            results[reader.shape, phase, reader.kind].append(result)
    print_table(
        f"Lag in seconds with {rights}; errors are in targets (the larger of {INTERVAL} s and 2%)",
        ["Traffic", "Start", "Commit", "Samples", "No value", "Median", "99th", "In target", "In uncertainty"],
        [[*key, *_row(results[key])] for key in itertools.product(SHAPES, ("cold", "warm"), ("standing", "moving"))],
    )
    cold, first, last = (page.value("lagwatch_probes_total") for page in (polls[COLD_POLL], warm[0], warm[-1]))
    span = warm[-1].value("lagwatch_polls_total") - warm[0].value("lagwatch_polls_total")
    print(
        f"\nProbes for each of {len(readers)} commits: {cold / len(readers):.1f} up to the third poll, "
        f"then {(last - first) / span / len(readers):.2f} a poll."
    )


def run(options: Options) -> list[Target]:
    partitions = max(1, round(PARTITIONS * options.scale))
    with Cluster(properties=_BROKER, listeners={"SASL": "SASL_PLAINTEXT"}) as kafka:
        for kind in ("topic", "group"):
            kafka.create_acl("User:describer", "describe", kind, "*")
        readers = [reader for shape in SHAPES for reader in _write_history(kafka, shape, partitions)]
        topics = {reader.shape: reader.partition[0] for reader in readers}
        kafka.commit_many({reader.group: {reader.partition: reader.offset} for reader in readers})
        history = _read(kafka, readers)

        login = ["--sasl.enabled", "--sasl.mechanism=plain", "--sasl.username=describer"]
        starts = {
            "every right": lambda: Lagwatch(kafka, interval=f"{INTERVAL}s"),
            "Describe only": lambda: Lagwatch(
                kafka.address("SASL"), *login, interval=f"{INTERVAL}s", env={"SASL_USER_PASSWORD": "describer"}
            ),
        }
        pages, rng = defaultdict(list), random.Random(0)
        with contextlib.ExitStack() as stack:
            running = {rights: stack.enter_context(start()) for rights, start in starts.items()}
            for poll in range(1, WARM_POLLS.stop):
                for rights, lagwatch in running.items():
                    pages[rights].append(_page_of_poll(lagwatch, poll))
                if poll == 1:  # No sooner, so that every run starts with the same short backlogs.
                    stack.enter_context(_live_traffic(kafka, topics))
                _move(kafka, readers, history, rng)
        records = _read(kafka, readers)
    for rights, texts in pages.items():
        _report(rights, [Metrics(text) for text in texts], readers, records)
    return []
