"""Answers that are lawful or nearly so, but that a healthy Apache Kafka seldom gives."""

import json
import struct

import pytest

from rig import run_lagwatch, wait_until
from rig.messages import rebootstrap_required, with_groups, without_brokers, without_cluster_id
from rig.tap import Api, Tap

LAG = "kafka_consumergroup_lag_sum"
WAYS_TO_WATCH = pytest.mark.parametrize("option", ["--group.filter", "--group"], ids=["listed", "named"])


@pytest.fixture
def kafka(tapped):
    return tapped


@pytest.fixture
def group(kafka, topic, group):
    """With a lag of 42."""
    kafka.produce(topic, 50)
    kafka.commit(group, {(topic, 0): 8})
    return group


def only_complaint(lagwatch):
    """Also after some more polls."""
    wait_until(lagwatch.complaints, "a warning")
    lagwatch.wait_polls(3)
    assert len(lagwatch.complaints()) == 1, lagwatch.complaints()
    return lagwatch.complaints()[0]


def test_limit_drops_the_excess_of_a_broker_that_lists_100_001_groups(kafka, tap, topic, group, start_lagwatch):
    kafka.consumer(group, topic, paused=True).wait_assigned()
    tap.rewrite[Api.LIST_GROUPS] = lambda answer: with_groups(answer, (f"{group}-{n}" for n in range(100_000)))
    options = [f"--group.filter=^{group}", "--limits.max-groups=20", "--poll.timeout=1m"]

    lagwatch = start_lagwatch(kafka, *options, interval="1h")
    assert lagwatch.wait_for(LAG, 42, consumergroup=group).value("lagwatch_dropped_groups") == 100_001 - 20
    wait_until(lambda: any("groups are left out" in line for line in lagwatch.complaints()), "the warning")

    described = run_lagwatch("describe", f"--kafka.server={kafka.bootstrap}", "--output=json", *options)
    assert (described.returncode, f"{100_001 - 20} groups are left out" in described.stderr) == (1, True)
    assert {found["name"]: found["lag"] for found in json.loads(described.stdout)["groups"]}[group] == 42
    doctor = run_lagwatch("doctor", f"--kafka.server={kafka.bootstrap}", *options)
    assert (doctor.returncode, f"{100_001 - 20} groups would be left out" in doctor.stdout) == (1, True)


@WAYS_TO_WATCH
@pytest.mark.parametrize("spoil", [rebootstrap_required, without_brokers])
def test_metadata_that_tells_nothing_drops_no_group(kafka, tap, topic, group, start_lagwatch, option, spoil):
    options = [f"{option}={group}", "--poll.stale-after=1h", "--poll.timeout=500ms"]
    veteran = start_lagwatch(kafka, *options)
    veteran.wait_for(LAG, 42)

    with veteran.watching(lambda page: page.value(LAG) == 42):
        tap.rewrite[Api.METADATA] = spoil
        newcomer = start_lagwatch(kafka, *options)
        veteran.wait_polls(2)
        newcomer.wait_polls(1)
        del tap.rewrite[Api.METADATA]

    kafka.produce(topic, 10)
    for lagwatch in (veteran, newcomer):
        lagwatch.eventually(lambda page: (page.value(LAG), page.group(group).flags(topic)) == (52, {}))


@WAYS_TO_WATCH
def test_rebootstrap_required_leads_back_to_the_bootstrap_server(kafka, tap, topic, group, start_lagwatch, option):
    with Tap(kafka.broker(1), advertised=False) as entrance:
        # With no reader of records, which would go back there by itself.
        alone = ["--rebalances.source=poll", "--poll.probe-budget=0"]
        lagwatch = start_lagwatch(entrance.address, f"{option}={group}", *alone)
        lagwatch.wait_for(LAG, 42)
        lagwatch.wait_polls()
        entrance.reset()

        tap.rewrite[Api.METADATA] = rebootstrap_required
        wait_until(lambda: lagwatch.require_running() or entrance.requests[Api.METADATA], "a fresh start")
        del tap.rewrite[Api.METADATA]

        kafka.produce(topic, 10)
        assert lagwatch.wait_for(LAG, 52).value("lagwatch_up") == 1


@WAYS_TO_WATCH
def test_cluster_without_an_id_is_served(kafka, tap, topic, group, start_lagwatch, option):
    tap.rewrite[Api.METADATA] = without_cluster_id
    lagwatch = start_lagwatch(kafka, f"{option}={group}", "--poll.timeout=1m")
    lagwatch.wait_for(LAG, 42)

    kafka.produce(topic, 10)

    assert lagwatch.wait_polls().value(LAG) == 52
    assert lagwatch.complaints() == []


def test_sum_of_lags_near_the_largest_offset_saturates(kafka, tap, unique, start_lagwatch):
    topics, group, end, largest = [unique("orders") for _ in range(2)], unique("billing"), 1234, 2**63 - 1
    kafka.create_topics(topics, 2)
    for topic in topics:
        kafka.produce(topic, end, partition=None)
    kafka.commit(group, {(topic, index): 0 for topic in topics for index in range(2)})
    tap.rewrite[Api.LIST_OFFSETS] = lambda answer: answer.replace(end.to_bytes(8), (largest - 1).to_bytes(8))
    lagwatch = start_lagwatch(kafka, f"--group={group}", "--metrics.names=kafka-lag-exporter", "--poll.timeout=1m")

    page = lagwatch.wait_polls(3)

    assert page.by("topic", "kafka_consumergroup_group_topic_sum_lag") == dict.fromkeys(topics, float(largest))
    assert page.value("kafka_consumergroup_group_sum_lag") == float(largest)
    assert lagwatch.api(f"group?name={group}")["lag"] == largest


def test_broker_without_list_offsets_is_named_once(kafka, tap, topic, group, start_lagwatch):
    tap.offer({api: 99 for api in Api if api != Api.LIST_OFFSETS}, others=False)
    lagwatch = start_lagwatch(kafka, f"--group={group}", "--rebalances.source=poll", "--poll.timeout=1m")

    assert "ListOffsets" in only_complaint(lagwatch)
    page = lagwatch.metrics()
    assert (page.value(LAG), page.group(group).flags(topic)) == (None, {"unknown": 1})
    assert page.value("lagwatch_broker_up") == 1


def test_assignment_that_does_not_decode_is_named_once(kafka, tap, topic, group, start_lagwatch):
    def overlong_topic(answer):
        # The name is first in the member's subscription, then in its assignment.
        before, found, after = answer.rpartition(len(topic).to_bytes(2) + topic.encode())
        return before + b"\x7f\xff" + found[2:] + after if found else answer

    kafka.consumer(group, topic, paused=True).wait_assigned()
    tap.rewrite[Api.DESCRIBE_GROUPS] = overlong_topic
    lagwatch = start_lagwatch(kafka, f"--group.filter=^{group}", "--rebalances.source=poll", "--poll.timeout=1m")

    complaint = only_complaint(lagwatch)
    assert "assignment" in complaint
    assert group in complaint
    # Nobody is known to own the partition, and nobody is known not to.
    page = lagwatch.metrics()
    assert (page.value(LAG), page.group(group).flags(topic)) == (42, {})


@WAYS_TO_WATCH
def test_loading_coordinator_of_50_groups_is_named_once(kafka, tap, topic, unique, start_lagwatch, option):
    stem, loading = unique("billing"), 14
    groups = [f"{stem}-{number}" for number in range(50)]
    kafka.commit_many({group: {(topic, 0): 0} for group in groups})
    # These versions have answers that are simple to write.
    tap.offer({Api.LIST_GROUPS: 0, Api.OFFSET_FETCH: 2}, others=True)
    chosen = [f"--group={group}" for group in groups] if option == "--group" else [f"{option}={stem}"]
    lagwatch = start_lagwatch(kafka, *chosen, "--poll.stale-after=1h")
    lagwatch.eventually(lambda page: len(page.select(LAG)) == len(groups))

    tap.rewrite |= {
        Api.LIST_GROUPS: lambda _: struct.pack(">hi", loading, 0),
        Api.OFFSET_FETCH: lambda _: struct.pack(">ih", 0, loading),
    }

    assert "load" in only_complaint(lagwatch).lower()
    page = lagwatch.metrics()
    assert page.by("consumergroup", "kafka_consumergroup_flagged_partitions", reason="unknown").keys() == {*groups}
    assert page.value("lagwatch_broker_up") == 1
