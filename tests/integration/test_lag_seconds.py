"""Lag in seconds and the forecasts, against the timestamps of real records."""

import time

import pytest

from rig import wait_until
from rig.truth import COMPACTED, polled_at, stamps_ago, true_wait, wait_compacted

HOUR, DAY = 3600, 86400
INTERVAL = 0.4


def is_true(page, group, records):
    """Within the target and within its own uncertainty, which is of use."""
    seen = page.group(group)
    seconds, uncertainty = seen.value("lag_seconds"), seen.value("lag_uncertainty_seconds")
    assert seconds is not None
    truth = true_wait(records, seen.value("current_offset"), polled_at(page))
    tolerance = max(INTERVAL, truth / 50)
    assert abs(seconds - truth) <= min(tolerance, uncertainty + 0.05)
    assert uncertainty <= 2 * tolerance


def test_silent_topic_is_at_exactly_zero_until_a_record_comes(kafka, topic, group, start_lagwatch):
    kafka.produce(topic, timestamps=stamps_ago(*[HOUR] * 10))
    kafka.commit(group, {(topic, 0): 10})
    lagwatch = start_lagwatch(kafka, f"--group={group}")

    def at_rest(page):
        seen = page.group(group)
        assert (seen.value("lag_seconds"), seen.value("lag_uncertainty_seconds"), seen.status) == (0, 0, "ok")

    at_rest(lagwatch.eventually(lambda page: page.group(group).status is not None))
    with lagwatch.watching(at_rest):
        quiet = lagwatch.wait_polls(3)

    kafka.produce(topic, 1)
    page = lagwatch.eventually(lambda page: bool(page.group(group).value("lag_seconds")))
    assert page.group(group).value("lag_seconds") <= polled_at(page) - polled_at(quiet) + 1
    assert page.group(group).status == "ok"


def test_old_backlog_is_dated_by_the_third_poll_whatever_the_traffic_since(any_kafka, unique, start_lagwatch):
    kafka, topic = any_kafka, any_kafka.create_topic(unique("orders"))
    # A record a minute for two days, then 5,000 in the last minute.
    kafka.produce(topic, timestamps=stamps_ago(*range(2 * DAY, 60, -60), *(60 - i / 100 for i in range(5000))))
    day_old, two_hours_old = unique("day"), unique("hours")
    kafka.commit_many({day_old: {(topic, 0): 1440}, two_hours_old: {(topic, 0): 2760}})
    lagwatch = start_lagwatch(kafka, f"--group={day_old}", f"--group={two_hours_old}", interval="1500ms")
    page = lagwatch.eventually(lambda page: (page.value("lagwatch_polls_total") or 0) >= 3)
    records = kafka.records(topic)
    for group, age in [(day_old, DAY), (two_hours_old, 2 * HOUR)]:
        is_true(page, group, records)
        assert page.group(group).value("lag_seconds") == pytest.approx(age, rel=0.03)

    later = lagwatch.wait_polls(1)
    rise = later.group(day_old).value("lag_seconds") - page.group(day_old).value("lag_seconds")
    assert rise == pytest.approx(polled_at(later) - polled_at(page), abs=0.05)
    assert later.value("lagwatch_probes_total") == page.value("lagwatch_probes_total") <= 30


def test_compacted_gap_is_skipped_and_is_no_loss(kafka, unique, group, start_lagwatch):
    topic = kafka.create_topic(unique("prices"), config=COMPACTED)
    kafka.produce(topic, keys=["first"], timestamps=stamps_ago(20 * HOUR))
    kafka.produce(topic, keys=["same"] * 50, timestamps=stamps_ago(*range(19 * HOUR, 9 * HOUR, -720)))
    kafka.produce(topic, keys=["same", *"abcdefgh"], timestamps=stamps_ago(*[5 * HOUR] * 9))
    kafka.produce(topic, keys=["last"])
    wait_compacted(kafka, topic, gone=50)
    kafka.commit(group, {(topic, 0): 10})

    records = kafka.records(topic)
    page = start_lagwatch(kafka, f"--group={group}").eventually(lambda page: is_true(page, group, records))
    assert page.group(group).value("lag_seconds") == pytest.approx(5 * HOUR, rel=0.03)
    assert page.group(group).value("lost_offsets") is None


def test_observed_arrival_beats_any_timestamp(kafka, unique, group, start_lagwatch):
    stamps = {unique("future"): stamps_ago(-DAY)[0], unique("epoch"): 5000, unique("unset"): -1}
    stamps[unique("replayed")] = stamps_ago(DAY)[0]
    kafka.create_topics(list(stamps))
    kafka.commit(group, {(topic, 0): 0 for topic in stamps})
    warm = start_lagwatch(kafka, f"--group={group}")
    before = polled_at(warm.eventually(lambda page: len(page.group(group).by("topic", "lag_sum")) == len(stamps)))
    for topic, stamp in stamps.items():
        kafka.produce(topic, timestamps=[stamp] * 10)
    after = time.time()

    cold = start_lagwatch(kafka, f"--group={group}")
    page = warm.wait_polls(5)
    for topic in stamps:
        seconds, uncertainty = (page.group(group).value(f"lag{m}_seconds", topic=topic) for m in ("", "_uncertainty"))
        assert polled_at(page) - after <= seconds + uncertainty
        assert 0 < seconds <= polled_at(page) - before + 1

    # One that did not see them come has only a lower bound, where the stamp is impossible.
    page = cold.wait_polls(3)
    for topic in list(stamps)[:3]:
        assert page.group(group).value("lag_seconds", topic=topic) <= polled_at(page) - after
        assert page.group(group).value("lag_uncertainty_seconds", topic=topic) == float("inf")


def test_emptied_partitions_cost_no_probes(kafka, unique, group, start_lagwatch):
    topic = kafka.create_topic(unique("expired"), 200)
    kafka.produce(topic, 5, partition=None)
    kafka.commit(group, dict.fromkeys(kafka.partitions(topic), 1))
    kafka.delete_records(dict.fromkeys(kafka.partitions(topic), 5))
    lagwatch = start_lagwatch(kafka, f"--group={group}")
    lagwatch.wait_for("kafka_consumergroup_lost_offsets", 800, consumergroup=group)
    page = lagwatch.wait_polls(4)
    assert page.value("lagwatch_probes_total") == 0
    assert (page.group(group).value("lag_seconds"), page.group(group).status) == (0, "inactive")


def test_headroom_is_what_the_nearer_limit_leaves(kafka, unique, group, start_lagwatch):
    by_age = kafka.create_topic(unique("by-age"), config={"retention.ms": 10 * HOUR * 1000})
    by_size = kafka.create_topic(unique("by-size"), config={"retention.ms": DAY * 1000, "retention.bytes": 10**9})
    for_ever = kafka.create_topic(unique("for-ever"))
    for topic in (by_age, by_size, for_ever):
        kafka.produce(topic, timestamps=stamps_ago(*range(9 * HOUR, 0, -60)))
        kafka.commit(group, {(topic, 0): 60})

    def two_hours_are_left(page):
        headroom = page.group(group).by("topic", "retention_headroom_seconds")
        assert headroom == pytest.approx({by_age: 2 * HOUR, by_size: 16 * HOUR}, abs=8 * HOUR / 50 + 60)

    lagwatch = start_lagwatch(kafka, f"--group={group}")
    lagwatch.eventually(two_hours_are_left)
    two_hours_are_left(lagwatch.wait_polls())


def test_catch_up_time_is_shown_while_lag_shrinks(kafka, topic, group, start_lagwatch):
    kafka.produce(topic, 30_000)
    member = kafka.consumer(group, topic, rate=100)
    wait_until(lambda: kafka.committed(group), "a commit")
    lagwatch = start_lagwatch(kafka, f"--group={group}")
    lagwatch.eventually(lambda page: 200 < (page.group(group).value("catchup_seconds") or 0) < 900)
    member.pause()
    lagwatch.wait_for("kafka_consumergroup_catchup_seconds", None, consumergroup=group)
