"""Group and client ids are strangers' text."""

import pytest

from rig.tap import Api

NAMES = ['say "hi"', "a/b", "a%2Fb", "a b", " a b", "a\\b", "a\\nb", "a\nb", "a,b={c}", "注文", "заказы", "🛒", "<b>"]


def test_group_ids_stay_intact_and_distinct(any_kafka, unique, start_lagwatch):
    topic = any_kafka.create_topic(unique("orders"))
    any_kafka.produce(topic, 100)
    lags = {name: lag for lag, name in enumerate(["", *NAMES], start=1)}
    any_kafka.commit_many({name: {(topic, 0): 100 - lag} for name, lag in lags.items()})

    page = start_lagwatch(any_kafka).wait_polls(1)
    assert page.by("consumergroup", "kafka_consumergroup_lag_sum", topic=topic) == lags


def test_client_ids_stay_intact(kafka, unique, start_lagwatch):
    topic, group = kafka.create_topic(unique("orders"), len(NAMES)), unique("billing")
    for name in NAMES:
        # The brackets keep Java from trimming it.
        kafka.consumer(group, topic, client_id=f"[{name}]", paused=True)
    kafka.wait_for_group(group, members=len(NAMES))

    seen = start_lagwatch(kafka, "--metrics.detail=full").wait_polls(1).group(group)
    assert set(seen.by("client_id", "partition_owner_info")) == {f"[{name}]" for name in NAMES}


def test_group_ids_with_a_nul_lend_no_numbers_to_others(kafka, unique, start_lagwatch):
    topic, group = kafka.create_topic(unique("orders")), unique("billing")
    kafka.produce(topic, 100)
    lags = {group: 42, f"{group}\0one": 1, f"{group}\0two": 2}
    kafka.commit_many({name: {(topic, 0): 100 - lag} for name, lag in lags.items()})

    page = start_lagwatch(kafka).wait_polls(2)
    kafka.delete_groups(*lags)
    assert page.group(group).value("lag_sum") == 42
    assert page.by("consumergroup", "kafka_consumergroup_lag_sum", topic=topic).items() <= lags.items()


@pytest.mark.parametrize("source", ["log", "poll"])
def test_group_id_that_is_not_utf8_is_asked_for_by_its_bytes(tapped, tap, unique, start_lagwatch, source):
    """Kafka itself mends such an id, so the tap breaks it again. Other brokers keep the bytes."""
    topic, stem = tapped.create_topic(unique("orders")), unique("billing")
    kept, shown = f"{stem}-cafe".encode(), f"{stem}-café".encode("latin-1")
    tapped.produce(topic, 50)
    tapped.commit(kept.decode(), {(topic, 0): 8})
    tapped.consumer(kept.decode(), topic, paused=True).wait_assigned()
    for api in (Api.LIST_GROUPS, Api.DESCRIBE_GROUPS, Api.CONSUMER_GROUP_DESCRIBE, Api.OFFSET_FETCH):
        tap.rewrite_request[api] = lambda frame: frame.replace(shown, kept)
        tap.rewrite[api] = lambda answer: answer.replace(kept, shown)

    page = start_lagwatch(tapped, f"--rebalances.source={source}", "--poll.timeout=1m").wait_polls(3)

    escaped = rf"{stem}-caf\xe9"
    assert page.by("consumergroup", "kafka_consumergroup_lag_sum", topic=topic) == {escaped: 42}
    assert page.group(escaped).value("members") == 1
