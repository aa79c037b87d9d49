"""Among many groups lagwatch asks only about those that changed. No kind of change may escape it."""

import shutil
import signal

import pytest

from rig import KAFKA_3, KAFKA_4, Cluster, wait_until
from rig.tap import Api, Tap

CROWD = [f"group-{number}" for number in range(150)]


@pytest.fixture
def tapped(version):
    kafka = Cluster(version=version, properties={"broker.session.timeout.ms": 3000})
    with Tap(kafka.broker(1)) as tap, kafka:
        yield kafka, tap


def fill(kafka, commit):
    kafka.create_topics(["orders", "doomed"])
    kafka.produce("orders", 50)
    kafka.commit_many({group: {("orders", 0): commit, ("doomed", 0): 0} for group in CROWD})


def wait_until_groups_are_skipped(tap, lagwatch):
    def skipping():
        before = tap.requests[Api.OFFSET_FETCH]
        lagwatch.wait_polls(2)
        return tap.requests[Api.OFFSET_FETCH] - before < len(CROWD) / 3

    wait_until(skipping, "polls that ask about few groups")


def lags(page):
    assert page.select("kafka_consumergroup_flagged_partitions") == []
    return page.by("consumergroup", "kafka_consumergroup_lag_sum", topic="orders")


@pytest.mark.parametrize("version", [KAFKA_4, KAFKA_3])
def test_every_change_to_a_quiet_group_shows_in_the_next_poll(tapped, start_lagwatch):
    kafka, tap = tapped
    fill(kafka, 8)
    expected = dict.fromkeys(CROWD, 42)
    lagwatch = start_lagwatch(tap.address, "--poll.timeout=30s")
    wait_until_groups_are_skipped(tap, lagwatch)

    kafka.commit("group-0", {("orders", 0): 9})
    kafka.commit("newcomer", {("orders", 0): 49})
    kafka.delete_offsets("group-1", [("orders", 0)])
    kafka.delete_groups("group-2")
    application = kafka.transactions()
    application.send_offsets("group-3", {("orders", 0): 30})
    expected |= {"group-0": 41, "newcomer": 1}
    del expected["group-1"], expected["group-2"]
    assert lags(lagwatch.wait_polls()) == expected

    # The end of a transaction adds only a marker to the offsets log, and that names no group.
    lagwatch.wait_polls(3)
    application.commit()
    wait_until(lambda: kafka.committed("group-3")["orders", 0] == 30, "the transaction to end")
    expected["group-3"] = 20
    assert lags(lagwatch.wait_polls()) == expected

    wait_until_groups_are_skipped(tap, lagwatch)
    kafka.produce("orders", 5)
    kafka.delete_topics("doomed")
    page = lagwatch.wait_polls()
    assert lags(page) == {group: lag + 5 for group, lag in expected.items()}
    assert page.select(topic="doomed") == []


@pytest.mark.parametrize("version", [KAFKA_4])
def test_new_cluster_at_the_old_address_inherits_nothing(tapped, start_lagwatch):
    kafka, tap = tapped
    fill(kafka, 8)
    lagwatch = start_lagwatch(tap.address, "--poll.stale-after=1h")
    wait_until_groups_are_skipped(tap, lagwatch)

    # lagwatch sees none of this, and the new offsets log ends just where the old one did.
    lagwatch.send_signal(signal.SIGSTOP)
    kafka.broker(1).kill()
    shutil.rmtree(kafka.directory / "broker-1")
    kafka.broker(1).start()
    fill(kafka, 3)
    kafka.produce("orders", 100)
    lagwatch.send_signal(signal.SIGCONT)

    lagwatch.wait_for("kafka_topic_partition_current_offset", 150, topic="orders")
    page = lagwatch.eventually(lambda page: page.select("kafka_consumergroup_flagged_partitions") == [])
    assert lags(page) == dict.fromkeys(CROWD, 147)
    assert page.by("consumergroup", "kafka_consumergroup_rewinds_total") == dict.fromkeys(CROWD, 0)
