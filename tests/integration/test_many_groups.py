"""Clusters with many groups or very large ones: what is asked, split or dropped."""

import pytest

from rig import Cluster
from rig.tap import Api, Tap

QUIET = [f"quiet-{number:03}" for number in range(150)]


@pytest.fixture(scope="module")
def tapped():
    cluster = Cluster()
    with Tap(cluster.broker(1)) as tap, cluster:
        cluster.create_topic("orders")
        cluster.produce("orders", 100)
        cluster.commit_many({group: {("orders", 0): 100} for group in QUIET})
        yield cluster, tap


@pytest.fixture
def crowd(tapped):
    cluster, _ = tapped
    with cluster.scope():
        yield cluster


@pytest.fixture
def fetches_in_a_poll(tapped):
    """An upper bound, unless more than one poll passes between two pages."""
    _, tap = tapped

    def count(lagwatch):
        first = lagwatch.wait_polls(1).value("lagwatch_polls_total")
        before = tap.requests[Api.OFFSET_FETCH]
        last = lagwatch.wait_polls(3).value("lagwatch_polls_total")
        return (tap.requests[Api.OFFSET_FETCH] - before) / (last - first)

    return count


def test_without_the_log_every_group_is_asked_in_every_poll(crowd, start_lagwatch, fetches_in_a_poll):
    lagwatch = start_lagwatch(crowd, "--rebalances.source=poll")
    lagwatch.wait_polls(4)

    assert fetches_in_a_poll(lagwatch) > len(QUIET) / 2


def test_a_very_large_group_is_read_in_pieces_and_whole(crowd, start_lagwatch, fetches_in_a_poll):
    wide = crowd.create_topic("wide", 1200)
    crowd.commit("large", {(wide, partition): partition for partition in range(1200)})
    lagwatch = start_lagwatch(crowd, "--group.filter=^large$", "--topic.exclude=^__")
    lagwatch.eventually(lambda _: fetches_in_a_poll(lagwatch) > 4)

    crowd.commit("large", {(wide, 700): 7, ("orders", 0): 58})

    group = lagwatch.wait_for("kafka_consumergroup_lag_sum", 42, topic="orders").group("large")
    assert group.by("partition", "current_offset", topic=wide) == {str(p): p for p in range(1200)} | {"700": 7}


@pytest.mark.parametrize("limit", ["--limits.max-groups=20", "--limits.max-series=420"])
def test_past_a_limit_groups_with_members_are_kept_first(crowd, start_lagwatch, unique, limit):
    lagwatch = start_lagwatch(crowd, limit, "--group.filter=^(quiet|working)")
    lagwatch.eventually(lambda page: page.value("lagwatch_dropped_groups") > 0)

    working = unique("working")
    consumer = crowd.consumer(working, "orders").wait_assigned()

    page = lagwatch.wait_for("kafka_consumergroup_members", 1, consumergroup=working)
    kept = len(page.select("kafka_consumergroup_info"))
    assert 19 <= kept <= 21
    assert kept + page.value("lagwatch_dropped_groups") == sum(
        g.startswith(("quiet", "working")) for g in crowd.groups()
    )
    assert len([line for line in lagwatch.complaints() if "groups are left out" in line]) == 1
    consumer.close()
