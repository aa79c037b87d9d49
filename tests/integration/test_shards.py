"""Shards together serve what one process does, each thing once, for a share of the work each."""

import collections
import contextlib

import pytest

from rig import Lagwatch, eventually, run_lagwatch
from rig.tap import Api, TappedCluster

SHARDS = 3
TOPICS = [f"topic-{number}" for number in range(24)]
GROUPS = [f"group-{number}" for number in range(57)] + ["Ünïcödé", "🚀", "polygenelubricants"]
# These depend on when each process looked.
TIMED = ("_seconds", "_seconds_total")


@pytest.fixture(scope="module")
def tapped():
    with TappedCluster(properties={"offsets.topic.num.partitions": 12}) as kafka:
        kafka.create_topics(TOPICS, 2)
        for topic in TOPICS[:6]:
            kafka.produce(topic, 100, partition=None)
        kafka.commit_many({group: {(TOPICS[n % 6], 0): n, (TOPICS[-1], 1): 0} for n, group in enumerate(GROUPS)})
        yield kafka, kafka.taps[1]


def shard_options(shard):
    return f"--shard=lagwatch-r0-{shard}", f"--total-shards={SHARDS}"


@contextlib.contextmanager
def one_and_shards(kafka):
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(Lagwatch(kafka, *options)) for options in [(), *map(shard_options, range(SHARDS))]]


def kafka_series(page):
    return collections.Counter(
        (sample.name, frozenset(sample.labels.items()), None if sample.name.endswith(TIMED) else sample.value)
        for sample in page.samples
        if sample.name.startswith("kafka_") and sample.name != "kafka_exporter_build_info"
    )


def test_the_shards_union_is_one_processs_page_without_overlap(tapped):
    kafka, _ = tapped
    with kafka.scope(), one_and_shards(kafka) as (whole, *shards):

        def agree():
            expected = kafka_series(whole.metrics())
            assert sum((kafka_series(shard.metrics()) for shard in shards), collections.Counter()) == expected

        for lagwatch in (whole, *shards):
            lagwatch.wait_for("lagwatch_rebalance_source", 1, source="log")
            lagwatch.wait_polls(2)
        assert len(whole.metrics().select("kafka_consumergroup_info")) == len(GROUPS)
        eventually(agree)

        # Each shard has to follow its own part of the offsets log to count these.
        for group in GROUPS[:SHARDS]:
            kafka.consumer(group, TOPICS[-1], paused=True).wait_assigned()
            whole.eventually(lambda page, group=group: page.group(group).value("rebalances_total") > 0)
        eventually(agree)
        for number, shard in enumerate(shards):
            page = shard.metrics()
            assert page.by("shard", "lagwatch_total_shards") == {str(number): SHARDS}
            assert sum(page.group(group).value("members") or 0 for group in GROUPS[:SHARDS]) == 1


def test_each_shard_does_about_its_share(tapped, start_lagwatch):
    kafka, tap = tapped

    for shard in range(SHARDS):
        lagwatch = start_lagwatch(kafka, *shard_options(shard), "--poll.interval=200ms")
        # The first poll asks twice about a group that reads another shard's topics.
        first = lagwatch.wait_polls(1).value("lagwatch_polls_total")
        tap.reset()
        lagwatch.wait_polls(4)
        requests = tap.requests[Api.OFFSET_FETCH]
        page = lagwatch.metrics()
        assert lagwatch.stop() == 0
        polls_begun = page.value("lagwatch_polls_total") - first + 1
        groups = len(page.select("kafka_consumergroup_info"))

        assert groups == pytest.approx(len(GROUPS) / SHARDS, rel=0.3)
        assert len(page.select("kafka_topic_partitions")) == pytest.approx(len(TOPICS) / SHARDS, rel=0.3)
        assert 0 < requests <= groups * polls_begun


def test_named_groups_cannot_be_sharded():
    result = run_lagwatch("check-config", "--kafka.server=kafka:9092", "--group=billing", "--total-shards=2")

    assert result.returncode == 2
    assert "--group cannot be sharded" in result.stderr
