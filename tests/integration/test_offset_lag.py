"""Lag in offsets, in the states that lag monitors get wrong. Each test runs on Kafka 4 and 3."""

import pytest

from rig import wait_until

LAG_SUM = "kafka_consumergroup_lag_sum"


@pytest.fixture
def kafka(any_kafka):
    return any_kafka


def test_lag_is_the_end_minus_the_commit_and_follows_both(kafka, unique, group, start_lagwatch):
    topic = kafka.create_topic(unique("orders"), 3)
    kafka.produce(topic, 100, partition=None)
    kafka.commit(group, {(topic, 0): 0, (topic, 1): 58, (topic, 2): 100})
    lagwatch = start_lagwatch(kafka)

    seen = lagwatch.wait_polls(1).group(group)
    assert seen.lags(topic) == {0: 100, 1: 42, 2: 0}
    assert seen.by("partition", "current_offset") == {"0": 0, "1": 58, "2": 100}
    assert (seen.value("lag_sum"), seen.value("lag_max"), seen.value("current_offset_sum")) == (142, 100, 158)
    assert seen.flags(topic) == {}

    kafka.produce(topic, 7, partition=2)
    kafka.commit(group, {(topic, 0): 90})
    assert lagwatch.wait_polls().group(group).lags(topic) == {0: 10, 1: 42, 2: 7}
    assert lagwatch.complaints() == []


def test_topic_and_broker_series_describe_the_cluster(kafka, unique, start_lagwatch):
    topic = kafka.create_topic(unique("orders"), 2)
    kafka.produce(topic, 30, partition=1)
    kafka.delete_records({(topic, 1): 12})
    lagwatch = start_lagwatch(kafka)

    page = lagwatch.wait_polls(1)
    assert {sample.name: sample.value for sample in page.select(topic=topic, partition=1)} == {
        "kafka_topic_partition_current_offset": 30,
        "kafka_topic_partition_oldest_offset": 12,
        "kafka_topic_partition_leader": 1,
        "kafka_topic_partition_leader_is_preferred": 1,
        "kafka_topic_partition_replicas": 1,
        "kafka_topic_partition_in_sync_replica": 1,
        "kafka_topic_partition_under_replicated_partition": 0,
    }
    assert page.value("kafka_topic_partitions", topic=topic) == 2
    assert page.value("kafka_brokers") == 1
    assert page.by("address", "kafka_broker_info", id=1) == {kafka.bootstrap: 1}
    assert page.by("id", "lagwatch_broker_up") == {"1": 1}

    kafka.grow_topic(topic, 3)
    page = lagwatch.wait_polls()
    assert page.by("partition", "kafka_topic_partition_current_offset", topic=topic) == {"0": 0, "1": 30, "2": 0}


def test_consumer_keeping_up_with_a_busy_producer_is_never_ahead_of_the_log(kafka, unique, group, start_lagwatch):
    topic = kafka.create_topic(unique("clicks"), 2)
    kafka.commit(group, {(topic, 0): 0, (topic, 1): 0})
    kafka.consumer(group, topic).wait_assigned()
    kafka.traffic(topic, 1000)
    lagwatch = start_lagwatch(kafka, f"--group={group}", interval="100ms")
    lagwatch.wait_polls(1)

    def adds_up(page):
        ends = page.by("partition", "kafka_topic_partition_current_offset", topic=topic)
        commits = page.group(group).by("partition", "current_offset")
        assert page.group(group).by("partition", "lag") == {index: ends[index] - commits[index] for index in "01"}
        assert "ahead_of_log" not in page.group(group).flags(topic)

    with lagwatch.watching(adds_up):
        lagwatch.wait_polls(15)
        lagwatch.eventually(lambda page: page.group(group).value("current_offset_sum") > 1000)


def test_dead_consumer_keeps_its_lag(kafka, unique, group, start_lagwatch):
    topic = kafka.create_topic(unique("orders"))
    kafka.produce(topic, 20)
    consumer = kafka.consumer(group, topic, properties={"session.timeout.ms": 2000})
    lagwatch = start_lagwatch(kafka)
    lagwatch.wait_for(LAG_SUM, 0, consumergroup=group)

    consumer.crash()
    kafka.produce(topic, 1000)
    kafka.wait_for_group(group, members=0, state="Empty")

    seen = lagwatch.wait_polls().group(group)
    assert (seen.lags(topic), seen.value("members"), seen.state) == ({0: 1000}, 0, "empty")


def test_owned_partition_without_a_commit_has_no_number(kafka, unique, group, start_lagwatch):
    topic = kafka.create_topic(unique("orders"), 2)
    kafka.produce(topic, 50, partition=None)
    kafka.consumer(group, topic, paused=True).wait_assigned(2).commit({(topic, 0): 8})

    seen = start_lagwatch(kafka).wait_polls(1).group(group)
    assert seen.lags(topic) == {0: 42}
    assert seen.by("partition", "current_offset") == {"0": 8}
    assert (seen.value("lag_sum"), seen.value("current_offset_sum")) == (42, 8)
    assert seen.flags(topic) == {"uncommitted": 1}


def test_group_without_any_commit_has_no_sum(kafka, unique, group, start_lagwatch):
    topic = kafka.create_topic(unique("orders"), 2)
    kafka.produce(topic, 50)
    kafka.consumer(group, topic, paused=True).wait_assigned(2)

    seen = start_lagwatch(kafka).wait_polls(1).group(group)
    assert {sample.name for sample in seen.samples if "topic" in sample.labels} == {
        "kafka_consumergroup_flagged_partitions",
        "kafka_consumergroup_missed_offsets_total",
    }
    assert seen.flags(topic) == {"uncommitted": 2}


def test_commit_past_the_end_is_no_lag_and_is_flagged(kafka, unique, group, start_lagwatch):
    topic = kafka.create_topic(unique("mirrored"))
    kafka.commit(group, {(topic, 0): 100})

    seen = start_lagwatch(kafka).wait_polls(2).group(group)
    assert (seen.lags(topic), seen.value("current_offset")) == ({0: 0}, 100)
    assert (seen.flags(topic), seen.status) == ({"ahead_of_log": 1}, "unknown")


def test_records_deleted_unread_are_data_loss_and_records_read_are_not(kafka, unique, start_lagwatch):
    topic, late, prompt = kafka.create_topic(unique("orders")), unique("late"), unique("prompt")
    kafka.produce(topic, 1000)
    kafka.commit_many({late: {(topic, 0): 10}, prompt: {(topic, 0): 1000}})
    lagwatch = start_lagwatch(kafka)
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 990, consumergroup=late)
    kafka.delete_records({(topic, 0): 1000})

    page = lagwatch.wait_polls(2)
    seen = page.group(late)
    assert (seen.value("lag_sum"), seen.value("lost_offsets"), seen.value("lag_seconds")) == (990, 990, 0)
    assert (seen.flags(topic), seen.status) == ({"behind_log": 1}, "data_loss")
    assert seen.value("missed_offsets_total", reason="deleted") == 990
    seen = page.group(prompt)
    assert (seen.value("lag_sum"), seen.value("lost_offsets"), seen.flags(topic), seen.status) == (0, None, {}, "ok")


def test_group_that_commits_without_joining_is_alive_while_it_advances(kafka, unique, group, start_lagwatch):
    topic = kafka.create_topic(unique("events"))
    kafka.produce(topic, 5000)
    job = kafka.consumer(group, assign=[(topic, 0)], rate=20)
    lagwatch = start_lagwatch(kafka, "--status.stall-after=2s")

    seen = lagwatch.eventually(lambda page: page.group(group).status == "ok").group(group)
    assert seen.value("lag_sum") == 5000 - seen.value("current_offset_sum") > 0
    assert (seen.value("members"), seen.protocol, seen.flags(topic)) == (0, "none", {})

    job.close()
    seen = lagwatch.eventually(lambda page: page.group(group).status == "stopped").group(group)
    assert seen.value("lag_sum") == 5000 - kafka.committed(group)[topic, 0]


def test_topic_that_no_member_owns_is_reported_and_can_be_excused(kafka, unique, group, start_lagwatch, tmp_path):
    kept, left = kafka.create_topic(unique("kept")), kafka.create_topic(unique("left"), 2)
    kafka.produce(left, 30, partition=None)
    kafka.commit(group, {(kept, 0): 0, (left, 0): 10, (left, 1): 25})
    kafka.consumer(group, kept).wait_assigned()
    config = tmp_path / "lagwatch.toml"
    config.write_text(f'[[group]]\nmatch = "^{group}$"\nignore-topics = "^{left}$"\n')
    excusing = start_lagwatch(kafka, "--status.stall-after=1s", f"--config={config}")
    strict = start_lagwatch(kafka, "--status.stall-after=1s")

    seen = strict.eventually(lambda page: page.group(group).status == "stopped").group(group)
    assert seen.by("topic", "lag_sum") == {kept: 0, left: 25}
    assert (seen.flags(kept), seen.flags(left)["unowned"]) == ({}, 2)
    assert left in strict.api(f"group?name={group}")["reason"]

    seen = excusing.wait_polls(3).group(group)
    assert (seen.by("topic", "lag_sum"), seen.status) == ({kept: 0, left: 25}, "ok")


def test_members_beyond_the_partitions_are_idle(kafka, unique, group, start_lagwatch):
    topic = kafka.create_topic(unique("orders"), 3)
    for _ in range(5):
        kafka.consumer(group, topic)
    kafka.wait_for_group(group, members=5)

    seen = start_lagwatch(kafka).wait_polls(1).group(group)
    assert (seen.value("members"), seen.value("idle_members"), seen.state) == (5, 2, "stable")


def test_lag_goes_on_in_the_middle_of_a_rebalance(kafka, unique, group, start_lagwatch):
    topic = kafka.create_topic(unique("orders"), 2)
    kafka.produce(topic, 10, partition=None)
    slow_to_rejoin = kafka.consumer(group, topic)
    lagwatch = start_lagwatch(kafka)
    lagwatch.wait_for("kafka_consumergroup_current_offset_sum", 20, consumergroup=group)

    slow_to_rejoin.hang()
    kafka.consumer(group, topic)
    kafka.wait_for_group(group, members=2, state="PreparingRebalance")
    kafka.produce(topic, 21, partition=None)

    seen = lagwatch.wait_polls().group(group)
    assert (seen.lags(topic), seen.state, seen.value("members")) == ({0: 21, 1: 21}, "rebalancing", 2)
    assert seen.flags(topic) == {}
    assert not seen.value("idle_members")

    slow_to_rejoin.resume()
    lagwatch.eventually(lambda page: (page.group(group).state, page.group(group).value("lag_sum")) == ("stable", 0))
    assert lagwatch.complaints() == []


def test_deleted_offsets_groups_and_topics_leave_at_once_and_disturb_nothing(kafka, unique, start_lagwatch):
    kept, dropped = kafka.create_topic(unique("kept"), 2), kafka.create_topic(unique("dropped"))
    stays, goes = unique("stays"), unique("goes")
    kafka.produce(kept, 50, partition=None)
    kafka.commit_many({stays: {(kept, 0): 8, (kept, 1): 40, (dropped, 0): 0}, goes: {(kept, 0): 1}})
    lagwatch = start_lagwatch(kafka, "--poll.stale-after=1h")
    page = lagwatch.wait_polls(1)
    assert page.by("consumergroup", LAG_SUM, topic=kept) == {stays: 52, goes: 49}
    assert page.group(stays).lags(dropped) == {0: 0}

    with lagwatch.watching(lambda page: page.group(stays).lags(kept)[0] == 42):
        kafka.delete_groups(goes)
        kafka.delete_topics(dropped)
        kafka.delete_offsets(stays, [(kept, 1)])
        page = lagwatch.wait_polls()

    assert (page.group(goes).status, page.select(consumergroup=goes, topic=kept)) == ("missing", [])
    assert page.select(topic=dropped) == []
    assert (page.group(stays).lags(kept), page.group(stays).flags(kept)) == ({0: 42}, {"unread": 1})


def test_commit_in_a_transaction_counts_once_the_transaction_does(kafka, unique, group, start_lagwatch):
    topic = kafka.create_topic(unique("orders"))
    kafka.produce(topic, 50)
    kafka.commit(group, {(topic, 0): 8})
    application = kafka.transactions()
    lagwatch = start_lagwatch(kafka)
    lagwatch.wait_polls(3)

    application.send_offsets(group, {(topic, 0): 20})
    application.abort()
    application.send_offsets(group, {(topic, 0): 30})
    seen = lagwatch.wait_polls(4).group(group)
    assert (seen.lags(topic), seen.flags(topic)) == ({0: 42}, {})

    application.commit()
    wait_until(lambda: kafka.committed(group) == {(topic, 0): 30}, "the transaction to end")
    assert lagwatch.wait_polls().group(group).lags(topic) == {0: 20}
