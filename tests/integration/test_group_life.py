"""What real Kafka says of groups that are missing, of partitions nobody reads, and of a partition's size."""

import math

import pytest

from rig import run_lagwatch, wait_until
from rig.tap import Api


def test_named_or_expected_group_that_does_not_exist_is_missing(kafka, topic, unique, start_lagwatch, tmp_path):
    named, literal, prefix = unique("named"), unique("orders.v1"), unique("team")
    config = tmp_path / "lagwatch.toml"
    config.write_text(f"""group = [
      {{ match = '^{literal.replace(".", r"\.")}$', expected = true }},
      {{ match = '^{prefix}', expected = true, labels = {{ team = "search" }} }},
    ]""")
    sidecar, central = start_lagwatch(kafka, f"--group={named}"), start_lagwatch(kafka, f"--config={config}")

    def missing(page):
        return {name for name in (named, literal, f"^{prefix}") if page.group(name).status == "missing"}

    sidecar.eventually(lambda page: missing(page) == {named})
    page = central.eventually(lambda page: missing(page) == {literal, f"^{prefix}"})
    assert page.group(f"^{prefix}").value("info", team="search") == 1

    kafka.commit_many({group: {(topic, 0): 0} for group in (named, literal, f"{prefix}-indexer")})
    for lagwatch in (sidecar, central):
        lagwatch.eventually(lambda page: not missing(page))


def test_group_deleted_with_backlog_is_missing_and_one_without_is_gone(kafka, topic, unique, start_lagwatch):
    behind, done = unique("behind"), unique("done")
    kafka.produce(topic, 10)
    kafka.commit_many({behind: {(topic, 0): 0}, done: {(topic, 0): 10}})
    lagwatch = start_lagwatch(kafka)
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 10, consumergroup=behind)
    kafka.delete_groups(behind, done)
    page = lagwatch.eventually(lambda page: page.group(behind).status == "missing" and not page.group(done).samples)
    assert page.group(behind).value("lag_sum") is None
    assert lagwatch.api("groups?status=missing&search=" + behind)["total"] == 1


@pytest.mark.parametrize("added", [2, 100])
def test_describe_does_not_pass_a_group_whose_new_partitions_hold_records(kafka, topic, group, added):
    def describe():
        return run_lagwatch("describe", group, "--max-lag=1000", f"--kafka.server={kafka.bootstrap}")

    kafka.commit(group, {(topic, 0): 0})
    kafka.grow_topic(topic, 1 + added)
    assert describe().returncode == 0
    kafka.produce(topic, 5, partition=added)
    result = describe()
    assert result.returncode == 1
    assert f"nobody reads {topic}/{added}" in result.stderr


def test_headroom_follows_retention_bytes(any_kafka, unique, group, start_lagwatch):
    kafka = any_kafka
    topic = kafka.create_topic(unique("capped"), config={"retention.bytes": 400_000})
    kafka.produce(topic, 100, size=1000)
    kafka.commit(group, {(topic, 0): 0})
    lagwatch = start_lagwatch(kafka, f"--group={group}")
    seen = lagwatch.eventually(lambda page: bool(page.group(group).value("retention_headroom_seconds"))).group(group)
    # A quarter is used, so at the same pace three times as long is left.
    assert seen.value("retention_headroom_seconds") == pytest.approx(3 * seen.value("lag_seconds"), rel=0.1)
    kafka.produce(topic, 300, size=1000)
    lagwatch.wait_for("kafka_consumergroup_retention_headroom_seconds", 0, consumergroup=group)


def test_verdict_outlasts_an_outage_only_as_long_as_its_numbers(tapped, tap, unique, group, start_lagwatch):
    topic = tapped.create_topic(unique("orders"))
    tapped.commit(group, {(topic, 0): 0})
    tapped.traffic(topic, 50)
    options = ["--status.stall-after=2s", "--poll.timeout=1s", "--poll.stale-after=5s"]
    lagwatch = start_lagwatch(tap.address, f"--group={group}", *options)
    lagwatch.eventually(lambda page: page.group(group).status == "stopped")

    with tap.holding(Api.OFFSET_FETCH), tap.holding(Api.LIST_OFFSETS):
        with lagwatch.watching(lambda page: page.group(group).status in ("stopped", "unknown")):
            lagwatch.eventually(
                lambda page: (page.group(group).status, page.group(group).value("lag_sum")) == ("unknown", None)
            )
        [unseen] = tapped.offsets(topic)
        wait_until(lambda: tapped.offsets(topic)[0] > unseen + 250, "five seconds of records")
        tapped.commit(group, {(topic, 0): unseen})

    def true_or_a_lower_bound(page):
        seen = page.group(group)
        if seen.value("current_offset_sum") == unseen and seen.value("lag_seconds") is not None:
            assert seen.value("lag_seconds") > 3 or seen.value("lag_uncertainty_seconds") == math.inf

    with lagwatch.watching(true_or_a_lower_bound):
        lagwatch.eventually(
            lambda page: (
                page.group(group).value("current_offset_sum") == unseen
                and (page.group(group).value("lag_seconds") or 0) > 3
            )
        )
