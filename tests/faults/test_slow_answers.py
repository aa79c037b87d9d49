"""A broker that answers, but late, in part, or at too great a length."""

import threading
import time

import pytest

from rig import wait_until
from rig.messages import times_asked
from rig.tap import Api, TappedCluster
from rig.truth import stamps_ago

LAG = "kafka_consumergroup_lag_sum"
HOUR = 3600


@pytest.fixture(scope="module")
def shared_tapped():
    with TappedCluster(properties={"offset.metadata.max.bytes": 32_000}) as kafka:
        yield kafka


@pytest.fixture
def kafka(tapped):
    return tapped


def commit_all(kafka, topic, stem, count, offset):
    """Returns the lag of each group, on a topic of 50 records."""
    groups = [f"{stem}-{number}" for number in range(count)]
    kafka.commit_many({group: {(topic, 0): offset} for group in groups})
    return dict.fromkeys(groups, 50 - offset)


def assert_never_called_down(lagwatch):
    assert lagwatch.metrics().value("lagwatch_broker_up") == 1
    assert "DNS" not in lagwatch.log


def test_group_whose_answer_is_too_large_harms_no_other(kafka, topic, unique, start_lagwatch):
    stem, wide = unique("billing"), kafka.create_topic(unique("wide"), 50)
    huge = f"{stem}-15-huge"
    kafka.produce(topic, 50)
    kafka.commit(huge, {(topic, 0): 8})
    others = commit_all(kafka, topic, stem, 30, 8)
    options = [f"--group.filter=^{stem}", "--kafka.property=receive.message.max.bytes=1200000", "--poll.timeout=30s"]
    veteran = start_lagwatch(kafka, *options, "--poll.stale-after=1h")
    veteran.wait_for(LAG, 42, consumergroup=huge)

    for first in (0, 25):  # More would not fit one batch of the log.
        kafka.commit(huge, {(wide, first + index): 0 for index in range(25)}, metadata="x" * 32_000)
    newcomer = start_lagwatch(kafka, *options)

    def only_the_huge_one_suffers(page):
        assert page.by("consumergroup", LAG, topic=topic).items() >= others.items()
        assert {s.labels["consumergroup"] for s in page.select("kafka_consumergroup_flagged_partitions")} <= {huge}
        assert page.group(huge).status == "unknown"

    others = commit_all(kafka, topic, stem, 30, 45)
    for lagwatch in (veteran, newcomer):
        only_the_huge_one_suffers(lagwatch.wait_polls(3))
        [complaint] = lagwatch.complaints()
        assert "a group's answer is too large" in complaint
        assert huge in complaint
        assert_never_called_down(lagwatch)

    kafka.delete_offsets(huge, kafka.partitions(wide))
    newcomer.wait_for(LAG, 42, consumergroup=huge, topic=topic)


def test_answer_over_100_mb_is_too_large_by_default(kafka, tap, topic, unique, start_lagwatch):
    stem = unique("billing")
    kafka.produce(topic, 50)
    others = commit_all(kafka, topic, stem, 4, 8)
    huge, _ = others.popitem()
    tap.rewrite[Api.OFFSET_FETCH] = lambda answer: answer.ljust(100_000_001) if huge.encode() in answer else answer

    lagwatch = start_lagwatch(kafka, f"--group.filter=^{stem}", "--poll.timeout=10s", interval="1s")

    page = lagwatch.wait_polls(2)
    assert (page.by("consumergroup", LAG), page.group(huge).status) == (others, "unknown")
    assert any("a group's answer is too large" in line and huge in line for line in lagwatch.complaints())


def test_quota_slows_lagwatch_and_is_named(kafka, topic, unique, start_lagwatch):
    stem = unique("throttled")
    kafka.produce(topic, 50)
    lags = commit_all(kafka, topic, stem, 150, 8)
    kafka.set_quota(stem, "request_percentage", 0.1)
    lagwatch = start_lagwatch(
        kafka, f"--group.filter=^{stem}", f"--kafka.property=client.id={stem}", "--poll.stale-after=1h"
    )
    lagwatch.eventually(lambda page: page.by("consumergroup", LAG) == lags)
    lagwatch.eventually(lambda page: (page.value("lagwatch_throttled_seconds_total") or 0) > 0)

    lags = commit_all(kafka, topic, stem, 150, 45)
    lagwatch.eventually(lambda page: page.by("consumergroup", LAG) == lags)
    assert len([line for line in lagwatch.complaints() if "a quota throttles lagwatch" in line]) == 1
    assert_never_called_down(lagwatch)

    kafka.set_quota(stem, "request_percentage", None)
    lagwatch.eventually(lambda page: page.select("kafka_consumergroup_flagged_partitions") == [])


def test_groups_that_do_not_fit_one_poll_are_read_in_turn(kafka, tap, topic, unique, start_lagwatch):
    """Before Kafka 3.0 each group takes a request. These take 6 s in all, and a poll may take 5 s."""
    stem = unique("billing")
    kafka.produce(topic, 50)
    lags = commit_all(kafka, topic, stem, 30, 8)
    tap.offer({Api.OFFSET_FETCH: 7}, others=True)
    tap.rewrite[Api.OFFSET_FETCH] = lambda answer: time.sleep(0.2) or answer

    lagwatch = start_lagwatch(kafka, f"--group.filter=^{stem}", "--poll.timeout=1s", "--poll.stale-after=1h")

    lagwatch.eventually(lambda page: page.by("consumergroup", LAG) == lags)
    assert_never_called_down(lagwatch)


def test_slow_look_ups_by_time_date_a_backlog_and_delay_no_poll(kafka, tap, topic, group, start_lagwatch):
    """As on tiered storage. Each takes longer than the poll's time-out of 2 s."""
    kafka.produce(topic, timestamps=stamps_ago(*(19 * HOUR - second for second in range(50))))
    kafka.commit(group, {(topic, 0): 8})
    asked, polled_meanwhile = threading.Event(), threading.Event()

    def slowly_by_time(answer):
        if max(times_asked(answer.request).values(), default=-1) >= 0:
            asked.set()
            time.sleep(2.5)
            polled_meanwhile.wait(60)
        return answer

    tap.rewrite[Api.LIST_OFFSETS] = slowly_by_time
    lagwatch = start_lagwatch(kafka, f"--group={group}")
    assert asked.wait(60)
    kafka.produce(topic, 10)
    lagwatch.wait_for(LAG, 52, timeout=50)
    polled_meanwhile.set()

    page = lagwatch.eventually(lambda page: (page.group(group).value("lag_seconds") or 0) > 18 * HOUR)
    assert page.group(group).value("lag_seconds") < 20 * HOUR
    assert_never_called_down(lagwatch)


def test_numbers_that_age_during_a_poll_are_flagged_then_withdrawn(kafka, tap, topic, group, start_lagwatch):
    kafka.produce(topic, 50)
    kafka.commit(group, {(topic, 0): 8})
    lagwatch = start_lagwatch(kafka, f"--group={group}", "--poll.timeout=5m", "--poll.stale-after=10s")
    lagwatch.wait_for(LAG, 42)

    with tap.holding(Api.OFFSET_FETCH) as held:
        assert held.wait(60)
        polls = lagwatch.metrics().value("lagwatch_polls_total")
        flagged = lagwatch.eventually(lambda page: page.group(group).flags(topic) == {"unknown": 1})
        assert (flagged.value(LAG), flagged.group(group).status) == (42, "unknown")
        withdrawn = lagwatch.wait_for(LAG, None)
        assert (withdrawn.value("lagwatch_up"), withdrawn.group(group).flags(topic)) == (0, {"unknown": 1})
        assert withdrawn.value("lagwatch_polls_total") == polls

    wait_until(lambda: lagwatch.metrics().group(group).flags(topic) == {}, "fresh numbers")
    assert lagwatch.wait_for(LAG, 42).value("lagwatch_up") == 1
