"""Options that choose what is watched and how much of it is shown."""

import pytest

from rig import Cluster

EVERYTHING = {
    ("billing", "orders"): 10,
    ("billing", "orders-retry"): 20,
    ("billing-audit", "payments"): 30,
    ("shipping", "orders"): 40,
}


@pytest.fixture(scope="module")
def kafka():
    """Only `billing` has a member, which owns only `orders`."""
    with Cluster() as kafka:
        for topic in ("orders", "orders-retry", "payments", "unread"):
            kafka.produce(kafka.create_topic(topic), 100)
        for (group, topic), lag in EVERYTHING.items():
            kafka.commit(group, {(topic, 0): 100 - lag})
        kafka.consumer("billing", "orders", client_id="biller", paused=True).wait_assigned()
        yield kafka


def lags(page):
    sums = page.select("kafka_consumergroup_lag_sum")
    return {(sample.labels["consumergroup"], sample.labels["topic"]): sample.value for sample in sums}


def named(page, label):
    return {sample.labels[label] for sample in page.samples if label in sample.labels} - {"__consumer_offsets"}


@pytest.mark.parametrize(
    ("options", "groups", "topics"),
    [
        ("", "billing billing-audit shipping", "orders orders-retry payments unread"),
        ("--group.filter=illin", "billing billing-audit", "orders orders-retry payments unread"),
        ("--group.filter=^billing$", "billing", "orders orders-retry payments unread"),
        ("--group.filter=billing --group.exclude=audit", "billing", "orders orders-retry payments unread"),
        ("--topic.filter=rder|pay", "billing billing-audit shipping", "orders orders-retry payments"),
        ("--topic.exclude=retry|unread", "billing billing-audit shipping", "orders payments"),
        ("--group=billing", "billing", "orders orders-retry"),
        ("--group=shipping --group=billing-audit", "shipping billing-audit", "orders payments"),
        ("--group=billing --topic.exclude=retry", "billing", "orders"),
    ],
)
def test_only_the_chosen_groups_and_topics_appear(kafka, start_lagwatch, options, groups, topics):
    groups, topics = set(groups.split()), set(topics.split())
    page = start_lagwatch(kafka, *options.split()).wait_polls(1)

    assert (named(page, "consumergroup"), named(page, "topic")) == (groups, topics)
    assert lags(page) == {(g, t): lag for (g, t), lag in EVERYTHING.items() if g in groups and t in topics}


def test_named_group_is_picked_up_when_it_appears_and_dropped_when_deleted(kafka, start_lagwatch):
    lagwatch = start_lagwatch(kafka, "--group=newcomer")
    page = lagwatch.wait_polls(1)
    assert (page.value("lagwatch_up"), lags(page)) == (1, {})
    assert page.group("newcomer").status != "ok"

    kafka.commit("newcomer", {("unread", 0): 58})
    try:
        assert lags(lagwatch.wait_polls()) == {("newcomer", "unread"): 42}
    finally:
        kafka.delete_groups("newcomer")
    assert lags(lagwatch.wait_polls()) == {}


def test_without_show_all_a_group_with_members_has_lag_only_where_it_owns(kafka, start_lagwatch):
    page = start_lagwatch(kafka, "--offset.show-all=false").wait_polls(1)

    assert lags(page) == {key: lag for key, lag in EVERYTHING.items() if key != ("billing", "orders-retry")}
    assert page.by("consumergroup", "kafka_consumergroup_members") == {"billing": 1, "billing-audit": 0, "shipping": 0}


def test_each_level_of_detail_adds_series_to_the_one_before(kafka, start_lagwatch):
    running = {level: start_lagwatch(kafka, f"--metrics.detail={level}") for level in ("topic", "partition", "full")}
    running["default"] = start_lagwatch(kafka)
    pages = {
        level: lagwatch.eventually(lambda page: len(page.select("kafka_consumergroup_lag_seconds")) == len(EVERYTHING))
        for level, lagwatch in running.items()
    }
    names = {level: {s.name for s in page.samples if s.name.startswith("kafka_")} for level, page in pages.items()}
    by_partition = {sample.name for sample in pages["partition"].samples if "partition" in sample.labels}

    assert all(lags(page) == EVERYTHING for page in pages.values())
    assert names["default"] == names["partition"]
    assert "kafka_consumergroup_lag" in by_partition
    # At the least detail, a count of missed offsets is left out until there are some.
    assert names["topic"] == names["partition"] - by_partition - {"kafka_consumergroup_missed_offsets_total"}
    assert names["full"] == names["partition"] | {
        "kafka_consumergroup_partition_lag_seconds",
        "kafka_consumergroup_partition_owner_info",
    }
    assert pages["full"].by("client_id", "kafka_consumergroup_partition_owner_info") == {"biller": 1}
