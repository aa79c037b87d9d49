"""The groups that Kafka's own clients make, apart from share and streams groups."""

import pytest

from rig import wait_until


@pytest.mark.parametrize(
    ("kind", "protocol"), [("eager", "classic"), ("cooperative", "classic"), ("consumer", "consumer")]
)
@pytest.mark.parametrize("static", [False, True], ids=["dynamic", "static"])
def test_consumers_have_lag_members_and_owners(kafka, unique, start_lagwatch, kind, protocol, static):
    topic, group = kafka.create_topic(unique("orders"), 2), unique("billing")
    kafka.produce(topic, 50, partition=None)
    kafka.commit(group, {(topic, 0): 8, (topic, 1): 45})
    members = {
        name: kafka.consumer(
            group, topic, client_id=name, instance_id=name if static else None, paused=True, protocol=kind
        )
        for name in ("first", "second")
    }
    wait_until(lambda: all(len(member.assignment()) == 1 for member in members.values()), "a partition each")
    kafka.wait_for_group(group, members=2)

    seen = start_lagwatch(kafka, "--metrics.detail=full").wait_polls(1).group(group)
    assert (seen.lags(topic), seen.flags(topic)) == ({0: 42, 1: 5}, {})
    assert (seen.protocol, seen.state, seen.value("members"), seen.value("idle_members")) == (protocol, "stable", 2, 0)
    for name, member in members.items():
        status = member.status()
        owned = seen.by("partition", "partition_owner_info", client_id=name, member_id=status["member_id"])
        assert owned == {str(status["assignment"][0][1]): 1}


def test_consumer_protocol_group_is_rebalancing_then_empty_and_keeps_its_lag(kafka, unique, start_lagwatch):
    topic, group = kafka.create_topic(unique("orders"), 2), unique("billing")
    kafka.produce(topic, 50)
    kafka.commit(group, {(topic, 0): 8, (topic, 1): 0})
    first = kafka.consumer(group, topic, protocol="consumer", paused=True).wait_assigned(2)
    lagwatch = start_lagwatch(kafka)
    lagwatch.wait_polls(1)

    with lagwatch.watching(lambda page: page.group(group).value("lag_sum") == 42):
        first.hang()  # So it cannot give up a partition.
        second = kafka.consumer(group, topic, protocol="consumer", paused=True)
        kafka.wait_for_group(group, members=2, state="Reconciling")
        seen = lagwatch.wait_polls().group(group)
        assert (seen.state, seen.value("members")) == ("rebalancing", 2)

        first.close()
        second.close()
        kafka.wait_for_group(group, members=0, state="Empty")
        seen = lagwatch.wait_polls().group(group)
        assert (seen.state, seen.value("members")) == ("empty", 0)
    assert lagwatch.complaints() == []


def test_streams_app_on_the_classic_protocol(any_kafka, unique, start_lagwatch):
    source, sink = any_kafka.create_topic(unique("in"), 2), any_kafka.create_topic(unique("out"))
    group = unique("enricher")
    any_kafka.produce(source, 50)
    any_kafka.commit(group, {(source, 0): 8, (source, 1): 0})
    any_kafka.streams(group, source, sink, paused=True)
    any_kafka.wait_for_group(group, members=1)
    lagwatch = start_lagwatch(any_kafka)

    seen = lagwatch.wait_polls(1).group(group)
    assert (seen.lags(source), seen.flags(source)) == ({0: 42, 1: 0}, {})
    assert (seen.protocol, seen.state, seen.value("members")) == ("classic", "stable", 1)
    assert lagwatch.complaints() == []


def test_connect_workers_and_their_sinks(any_kafka, unique, start_lagwatch):
    kafka = any_kafka
    topic, workers, sink = kafka.create_topic(unique("orders")), unique("workers"), unique("archive")
    kafka.produce(topic, 50)
    kafka.connect_worker(workers).add_sink(sink, topic)
    wait_until(lambda: kafka.committed(f"connect-{sink}") == {(topic, 0): 50}, "the sink to commit")
    lagwatch = start_lagwatch(kafka)

    page = lagwatch.eventually(lambda page: page.group(workers).state == "stable")
    seen = page.group(workers)
    assert (seen.protocol, seen.value("members"), seen.status) == ("connect", 1, "ok")
    assert not seen.value("idle_members")
    assert [sample for sample in seen.samples if "topic" in sample.labels] == []
    seen = page.group(f"connect-{sink}")
    assert (seen.lags(topic), seen.value("current_offset"), seen.value("members")) == ({0: 0}, 50, 1)
    assert lagwatch.complaints() == []


def test_group_on_over_a_thousand_partitions(kafka, unique, start_lagwatch):
    wide, later, group = kafka.create_topic(unique("wide"), 1100), kafka.create_topic(unique("later")), unique("mirror")
    commits = {(wide, index): index for index in range(1100) if index != 600}
    kafka.commit(group, commits)
    lagwatch = start_lagwatch(kafka, "--poll.timeout=30s")

    def served(page):
        samples = page.select("kafka_consumergroup_current_offset", consumergroup=group)
        return {(sample.labels["topic"], int(sample.labels["partition"])): sample.value for sample in samples}

    assert served(lagwatch.wait_polls(1)) == commits
    moved = {(wide, 0): 5, (wide, 600): 6, (wide, 1099): 7, (later, 0): 0}
    kafka.commit(group, moved)
    assert served(lagwatch.wait_polls()) == commits | moved
