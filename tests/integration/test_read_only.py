"""lagwatch changes nothing in a cluster, even one that creates any topic it is asked about."""

import pytest

from rig import KAFKA_3, KAFKA_4, run_lagwatch, wait_until
from rig.tap import Api, TappedCluster

WAYS_TO_WATCH = [[], ["--group=billing", "--group=absent"], ["--rebalances.source=log"], ["--rebalances.source=poll"]]


def use_every_way(tap, start_lagwatch):
    running = [start_lagwatch(tap.address, "--status.stall-after=1s", *options) for options in WAYS_TO_WATCH]
    for command in (["describe"], ["describe", "billing", "absent"], ["doctor"]):
        assert run_lagwatch(*command, f"--kafka.server={tap.address}").returncode in (0, 1)
    for lagwatch in running:
        lagwatch.wait_for("lagwatch_up", 1)
    running[-1].wait_polls(6)
    return running


def stop(running):
    # A client library commits and leaves its group on the way out, if it ever does.
    assert [lagwatch.stop() for lagwatch in running] == [0] * len(running)


@pytest.mark.parametrize("version", [KAFKA_4, KAFKA_3])
def test_creates_no_topic_joins_no_group_and_commits_nothing(version, start_lagwatch):
    with TappedCluster(version=version, properties={"auto.create.topics.enable": True}) as kafka:
        tap = kafka.taps[1]
        # On a new cluster, one look-up of a coordinator would create __consumer_offsets.
        stop(use_every_way(tap, start_lagwatch))
        assert (kafka.topics(), kafka.groups()) == (set(), {})

        # A backlog that ends in a transaction marker makes lagwatch look into the topic itself.
        kafka.create_topics(["orders", "doomed"])
        with kafka.transactions() as writer:
            writer.produce("orders", 49)
            writer.commit()
        wait_until(lambda: kafka.offsets("orders") == [50], "the marker")
        kafka.commit_many({"billing": {("orders", 0): 8, ("doomed", 0): 0}, "shipping": {("orders", 0): 49}})
        kafka.consumer("billing", "orders", paused=True).wait_assigned()

        def state():
            return kafka.groups(), {topic: kafka.offsets(topic) for topic in kafka.topics()}

        # Every join and every commit, by anyone, adds a record to __consumer_offsets.
        before = state()
        running = use_every_way(tap, start_lagwatch)
        for lagwatch in running:
            assert lagwatch.metrics().group("billing").by("topic", "lag_sum") == {"orders": 42, "doomed": 0}
        assert state() == before

        kafka.delete_topics("doomed")
        wait_until(lambda: ("doomed", 0) not in kafka.committed("billing"), "the topic's commits to go")
        before = state()
        for lagwatch in running:
            assert lagwatch.wait_polls().select(topic="doomed") == []
        stop(running)
        assert state() == before
        assert kafka.topics() == {"orders", "__consumer_offsets", "__transaction_state"}

        assert {Api.OFFSET_FETCH, Api.LIST_OFFSETS} <= set(tap.requests) <= set(Api)
        new_in_kafka_4 = {Api.SHARE_GROUP_DESCRIBE, Api.STREAMS_GROUP_DESCRIBE}
        assert new_in_kafka_4 & set(tap.requests) == (new_in_kafka_4 if version == KAFKA_4 else set())
