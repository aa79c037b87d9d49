"""Share and streams groups on real Kafka, beside Kafka's own tools."""

import pytest

from rig import eventually, run_lagwatch
from rig.truth import polled_at, stamps_ago, true_wait

BOTH_WAYS = pytest.mark.parametrize("option", ["--group.filter", "--group"], ids=["listed", "named"])


@BOTH_WAYS
def test_share_groups_lag_is_the_brokers_and_its_age_that_of_the_first_record_left(
    kafka, unique, start_lagwatch, option
):
    topic, group = kafka.create_topic(unique("jobs"), 2), unique("workers")
    kafka.produce(topic, timestamps=stamps_ago(*[7200] * 8), partition=None)
    kafka.start_share_group(group, topic)
    with kafka.share_consumer(group, topic):
        kafka.wait_for_share_lag(group, 0)
    kafka.produce(topic, timestamps=stamps_ago(*[600] * 42))
    lagwatch = start_lagwatch(kafka, f"{option}={group}", "--status.stall-after=2s")

    page = lagwatch.eventually(lambda page: page.group(group).status == "stopped")
    seen = page.group(group)
    by_tool = kafka.share_offsets_by_tool(group)
    assert seen.lags(topic) == {index: row.lag for (_, index), row in by_tool.items()} == {0: 42, 1: 0}
    assert seen.by("partition", "current_offset") == {str(index): row.committed for (_, index), row in by_tool.items()}
    assert (seen.protocol, seen.state, seen.value("members")) == ("share", "empty", 0)
    truth = true_wait(kafka.records(topic), 8, polled_at(page))
    assert seen.value("lag_seconds") == pytest.approx(truth, rel=0.1)
    assert lagwatch.complaints() == []

    described = run_lagwatch("describe", group, f"--kafka.server={kafka.bootstrap}").stdout
    assert " 42 " in described
    assert run_lagwatch("doctor", f"--group={group}", f"--kafka.server={kafka.bootstrap}").returncode == 0


@BOTH_WAYS
def test_streams_groups_partitions_are_owned_as_its_tasks_are(kafka, unique, start_lagwatch, option):
    wide, narrow = kafka.create_topic(unique("clicks"), 4), kafka.create_topic(unique("taps"), 1)
    sink, group = kafka.create_topic(unique("out")), unique("counter")
    for topic in (wide, narrow):
        kafka.produce(topic, keys=list("abcdefgh"), partition=None)
    for name in ("first", "second"):
        kafka.streams(group, wide, sink, protocol="streams", merge=narrow, properties={"client.id": name})
    kafka.wait_for_group(group, members=2, kind="streams")
    lagwatch = start_lagwatch(kafka, f"{option}={group}", "--metrics.detail=full")

    def agrees_with_the_tool(page):
        seen = page.group(group)
        assert (seen.protocol, seen.state, seen.value("members")) == ("streams", "stable", 2)
        internal = seen.by("topic", "lag_sum").keys() - {wide, narrow}
        assert len(internal) == 1
        [shuffled] = internal
        owners = {
            (sample.labels["topic"], int(sample.labels["partition"])): sample.labels["member_id"]
            for sample in page.select("kafka_consumergroup_partition_owner_info", consumergroup=group)
        }
        tasks = kafka.streams_tasks_by_tool(group)
        assert owners == {
            (narrow, 0): tasks.get(("0", 0)),
            **{(wide, index): tasks.get(("0", index)) for index in range(4)},
            **{(shuffled, index): tasks.get(("1", index)) for index in range(4)},
        }
        assert page.select("kafka_consumergroup_flagged_partitions", consumergroup=group, reason="unknown") == []

    lagwatch.eventually(agrees_with_the_tool)
    assert lagwatch.complaints() == []


def test_dead_stuck_slow_and_healthy_groups_of_each_kind(kafka, unique, start_lagwatch):
    prefix, sink = unique("fate"), kafka.create_topic(unique("out"))
    busy, quiet = kafka.create_topic(unique("busy")), kafka.create_topic(unique("quiet"))
    transactional, absent = kafka.create_topic(unique("ledger")), unique("absent")
    kafka.produce(quiet, 20)
    with kafka.transactions() as writer:
        writer.produce(transactional, 5)
        writer.commit()

    def share(name, topic=busy, **how):
        kafka.start_share_group(f"{prefix}-share-{name}", topic)
        return kafka.share_consumer(f"{prefix}-share-{name}", topic, **how)

    def streams(name, topic=busy, **how):
        kafka.commit(f"{prefix}-streams-{name}", {(busy, 0): 0})
        return kafka.streams(f"{prefix}-streams-{name}", topic, sink, protocol="streams", **how)

    dying = [share("dead"), streams("dead")]
    share("stuck").hang()
    streams("stuck", paused=True)
    share("slow", rate=5)
    streams("slow", rate=5)
    share("healthy")
    streams("healthy")
    share("markers", transactional)
    streams("waiting", absent)
    poisoned = [share("poisoned", poison=30), kafka.share_consumer(f"{prefix}-share-poisoned", busy, poison=30)]
    poisoned.append(share("last", quiet, poison=19))
    for kind in ("share", "streams"):
        kafka.wait_for_group(f"{prefix}-{kind}-dead", members=1, kind=kind)
    for member in dying:
        member.close()
    kafka.traffic(busy, 15)
    lagwatch = start_lagwatch(kafka, f"--group.filter=^{prefix}", "--status.stall-after=4s")

    fates = {"dead": "stopped", "stuck": "stalled", "slow": "falling_behind", "healthy": "ok"}
    expected = {f"{kind}-{name}": status for kind in ("share", "streams") for name, status in fates.items()}
    expected |= {"share-poisoned": "stalled", "share-last": "stalled", "share-markers": "ok"}
    expected |= {"streams-waiting": "rebalancing"}

    def judged(page):
        assert {name: page.group(f"{prefix}-{name}").status for name in expected} == expected

    page = lagwatch.eventually(judged, timeout=90)
    assert page.group(f"{prefix}-streams-waiting").state == "not_ready"

    def explained():
        reasons = {name: lagwatch.api(f"group?name={prefix}-{name}")["reason"] for name in expected}
        assert f"the record at {busy}/0 offset 30 is not completed" in reasons["share-poisoned"]
        assert reasons["streams-waiting"] == f"it is not ready, as the topic {absent} does not exist"

    eventually(explained)
    for member in poisoned:
        member.recover()
    for name in ("poisoned", "last"):
        page = lagwatch.wait_for("kafka_consumergroup_status", 1, consumergroup=f"{prefix}-share-{name}", status="ok")
    assert {sample.value for sample in page.select("kafka_consumergroup_rewinds_total")} == {0}
    assert {sample.value for sample in page.select("kafka_consumergroup_missed_offsets_total")} == {0}
    assert lagwatch.complaints() == []
