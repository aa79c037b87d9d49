"""Group and client ids are strangers' text."""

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
