"""Nodes as Kafka's old consumer and Storm's spout really write them."""

import json

import pytest

from rig.zookeeper import ZooKeeper


@pytest.fixture
def old_kafka(shared_kafka_3):
    with shared_kafka_3.scope():
        yield shared_kafka_3


@pytest.fixture
def topic(old_kafka, unique):
    topic = old_kafka.create_topic(unique("orders"), 2)
    old_kafka.produce(topic, 50)
    old_kafka.produce(topic, 7, partition=1)
    return topic


@pytest.fixture
def zookeeper(old_kafka, topic):
    """Both find their broker and topic in ZooKeeper, where a broker without KRaft would put them."""
    broker = {"version": 1, "host": "127.0.0.1", "port": old_kafka.broker(1).ports["INTERNAL"]}
    nodes = {"/brokers/ids/1": broker, f"/brokers/topics/{topic}": {"version": 1, "partitions": {0: [1], 1: [1]}}}
    nodes |= {f"/brokers/topics/{topic}/partitions/{index}/state": {"leader": 1} for index in (0, 1)}
    with ZooKeeper() as server:
        server.write({"/consumers": ""} | {path: json.dumps(value) for path, value in nodes.items()})
        yield server


def test_old_consumers(old_kafka, topic, zookeeper, start_lagwatch, launch):
    flags = ["--use.consumelag.zookeeper", f"--zookeeper.server={zookeeper.address}", "--metrics.detail=full"]
    lagwatch = start_lagwatch(old_kafka, *flags, "--status.stall-after=2s", interval="2s")
    first = launch("legacy", "OldConsumer", zookeeper.address, "billing", topic)
    lagwatch.wait_for("kafka_consumergroup_current_offset_sum", 57, consumergroup="billing")
    seen = lagwatch.wait_polls(2).group("billing")
    assert (seen.lags(topic), seen.value("members"), seen.state, seen.status) == ({0: 0, 1: 0}, 1, "stable", "ok")

    second = launch("legacy", "OldConsumer", zookeeper.address, "billing", topic)
    page = lagwatch.wait_for("kafka_consumergroup_partition_moves_total", 1, consumergroup="billing")
    seen = page.group("billing")
    assert (seen.value("members"), seen.value("rebalances_total"), seen.value("idle_members")) == (2, 1, 0)
    assert len(seen.by("member_id", "partition_owner_info")) == 2

    first.kill()
    second.kill()
    old_kafka.produce(topic, 42)
    seen = lagwatch.eventually(lambda page: page.group("billing").status == "stopped").group("billing")
    assert seen.lags(topic) == {0: 42, 1: 0}
    lagwatch.wait_for("kafka_consumergroup_members", 0, consumergroup="billing")
    assert lagwatch.complaints() == []


def test_storm_spout(old_kafka, topic, zookeeper, start_lagwatch, launch):
    spout = launch("legacy", "StormSpout", zookeeper.address, "/spouts", "clicks", topic)
    lagwatch = start_lagwatch(old_kafka, f"--storm.root={zookeeper.address}/spouts")
    page = lagwatch.wait_for("kafka_consumergroup_current_offset_sum", 57, consumergroup="clicks")
    assert (page.group("clicks").lags(topic), page.group("clicks").protocol) == ({0: 0, 1: 0}, "storm")
    spout.kill()
    old_kafka.produce(topic, 42)
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 42, consumergroup="clicks")
