"""What takes several healthy brokers to go wrong."""

import random
import time

import pytest

from rig import KafkaError, eventually, wait_until
from rig.messages import LATEST, times_asked
from rig.tap import Api, TappedCluster

LAG = "kafka_consumergroup_lag_sum"


@pytest.fixture(scope="module")
def shared_tapped():
    with TappedCluster(3, controllers=1) as kafka:
        yield kafka


@pytest.fixture
def kafka(tapped):
    return tapped


def test_reassignments_under_rapid_polls_leave_every_lag_in_place(kafka, unique, start_lagwatch):
    topics, group, dice = [unique("moving") for _ in range(10)], unique("billing"), random.Random(1)
    kafka.create_topics(topics, placement=[[index % 3 + 1] for index in range(12)])
    homes = {(topic, index): index % 3 + 1 for topic in topics for index in range(12)}
    for topic in topics:
        kafka.produce(topic, 5, partition=None)
    kafka.commit(group, dict.fromkeys(homes, 2))
    listing, naming = (
        start_lagwatch(kafka, f"{option}={group}", "--poll.stale-after=1h", "--metrics.detail=topic", interval="100ms")
        for option in ("--group.filter", "--group")
    )

    def lags_are_right(page):
        assert page.by("topic", LAG) == dict.fromkeys(topics, 12 * 3)
        assert {s.labels["reason"] for s in page.select("kafka_consumergroup_flagged_partitions")} <= {"unknown"}

    def arrived(moves):
        for topic in {topic for topic, _ in moves}:
            found = [partition["replicas"] for partition in kafka.describe_topic(topic)]
            assert found == [[homes[topic, index]] for index in range(12)]

    for lagwatch in (listing, naming):
        lagwatch.eventually(lags_are_right)
    with listing.watching(lags_are_right), naming.watching(lags_are_right):
        for _ in range(10):
            moves = {partition: homes[partition] % 3 + 1 for partition in dice.sample(list(homes), 20)}
            homes |= moves
            kafka.reassign({partition: [broker] for partition, broker in moves.items()})
            eventually(lambda moves=moves: arrived(moves))

    for topic in topics:
        kafka.produce(topic, 1, partition=None)
    for lagwatch in (listing, naming):
        page = lagwatch.wait_polls(3)
        assert page.by("topic", LAG) == dict.fromkeys(topics, 12 * 4)
        assert page.select("kafka_consumergroup_flagged_partitions") == []


def test_slow_ends_on_one_broker_age_no_other_backlog(kafka, unique, start_lagwatch):
    near, far = kafka.create_topic(unique("near"), placement=[[1]]), kafka.create_topic(unique("far"), placement=[[2]])
    group, written = unique("billing"), time.time()
    kafka.produce(near, timestamps=[int(written * 1000)] * 50)
    kafka.commit_many({group: {(near, 0): 8}, f"{group}-far": {(far, 0): 0}})
    lagwatch = start_lagwatch(kafka, f"--group.filter=^{group}", "--poll.timeout=1m", "--poll.stale-after=1h")

    def least_wait(page):
        seen = page.group(group)
        assert seen.value("lag_seconds") is not None
        assert seen.value("lag_uncertainty_seconds") < 1
        return seen.value("lag_seconds") - seen.value("lag_uncertainty_seconds")

    lagwatch.eventually(least_wait)
    delays_began, polls_before = [], []

    def slow_ends(answer):
        if times_asked(answer.request).get((far, 0)) == LATEST:
            began = time.time()
            polls_before.append(lagwatch.metrics().value("lagwatch_polls_total"))
            time.sleep(3.5)
            delays_began.append(began)
        return answer

    kafka.taps[2].rewrite[Api.LIST_OFFSETS] = slow_ends
    wait_until(lambda: delays_began, "a slow answer")
    page = lagwatch.eventually(lambda page: page.value("lagwatch_polls_total") > polls_before[0])

    # The commit was read before the ends were asked for.
    assert 0 < least_wait(page) < delays_began[-1] - written + 0.5


def test_30_clusters_fit_a_soft_limit_of_1024_descriptors(kafka, topic, group, start_lagwatch, tmp_path):
    kafka.produce(topic, 50)
    kafka.commit(group, {(topic, 0): 8})
    names = [f"cluster-{number}" for number in range(30)]
    config = tmp_path / "lagwatch.toml"
    config.write_text("".join(f'[[cluster]]\nname = "{name}"\nkafka.server = "{kafka.bootstrap}"\n' for name in names))
    options = [f"--config={config}", f"--group.filter=^{group}", "--poll.timeout=1m"]

    lagwatch = start_lagwatch(None, *options, interval="1s", launcher=["prlimit", "--nofile=1024:"])

    def all_are_served(page):
        assert page.by("cluster_name", LAG) == dict.fromkeys(names, 42)
        assert page.by("cluster_name", "kafka_consumergroup_lag_seconds").keys() == {*names}
        assert page.by("cluster_name", "lagwatch_rebalance_source", source="log") == dict.fromkeys(names, 1)

    lagwatch.eventually(all_are_served)
    page = lagwatch.wait_polls()
    all_are_served(page)
    assert page.value("process_max_fds") > 1024
    assert lagwatch.complaints() == []


def test_share_and_streams_groups_agree_with_kafkas_tools_through_their_coordinators_moves(
    kafka, unique, start_lagwatch
):
    topic, sink, prefix = kafka.create_topic(unique("jobs"), 3), kafka.create_topic(unique("out")), unique("moved")
    share, streams = f"{prefix}-share", f"{prefix}-streams"
    kafka.produce(topic, 5, partition=None)
    kafka.start_share_group(share, topic)
    workers = [kafka.share_consumer(share, topic) for _ in range(4)]
    application = kafka.streams(streams, topic, sink, protocol="streams").wait_running()
    kafka.wait_for_group(share, members=4, kind="share")
    running = [
        start_lagwatch(kafka, *options, "--poll.stale-after=1h")
        for options in ([f"--group.filter={prefix}"], [f"--group={share}", f"--group={streams}"])
    ]

    def nothing_is_amiss(page):
        for group, protocol in {share: "share", streams: "streams"}.items():
            seen = page.group(group)
            assert (seen.protocol, seen.value("rewinds_total"), len(seen.lags(topic))) == (protocol, 0, 3)
            assert seen.status in ("ok", "unknown")

    def move_leaders(internal):
        orders = [partition["replicas"] for partition in kafka.describe_topic(internal)]
        kafka.reassign({(internal, index): [*order[1:], order[0]] for index, order in enumerate(orders)})

        def elected():
            kafka.elect_preferred_leaders()
            assert [partition["leader"] for partition in kafka.describe_topic(internal)] == [o[1] for o in orders]

        eventually(elected, tolerate=(AssertionError, KafkaError))

    for lagwatch in running:
        lagwatch.eventually(nothing_is_amiss)
    with kafka.traffic(topic, 200), running[0].watching(nothing_is_amiss), running[1].watching(nothing_is_amiss):
        for internal in ("__consumer_offsets", "__share_group_state"):
            move_leaders(internal)
            for lagwatch in running:
                lagwatch.wait_polls(3)

    application.pause()
    for worker in workers:
        worker.hang()
    kafka.produce(topic, 40, partition=None)

    def agrees(page):
        lags = {
            share: {index: row.lag for (_, index), row in kafka.share_offsets_by_tool(share).items()},
            streams: {int(index): int(lag) for _, index, lag in kafka.rows_by_tool("streams", streams)},
        }
        for group, kind in {share: "share", streams: "streams"}.items():
            assert page.group(group).lags(topic) == lags[group]
            assert sum(lags[group].values()) > 0
            assert page.group(group).value("members") == len(kafka.rows_by_tool(kind, group, "--members"))

    for lagwatch in running:
        lagwatch.eventually(agrees)
