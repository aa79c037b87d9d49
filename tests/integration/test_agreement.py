"""On one settled cluster, lagwatch agrees with Kafka's own tool, and Prometheus with lagwatch."""

import gzip
import random
import subprocess

import pytest

from rig import Lagwatch, Metrics, eventually, wait_until
from rig.prometheus import PROMTOOL, Prometheus

ODD_GROUP = 'back\\slash "quote"\n注文'


def settle(kafka, unique):
    """Fills a cluster with groups of every kind, none of which moves. Returns the names the tool can print."""
    chance = random.Random(7)
    orders, payments, trimmed = (kafka.create_topic(unique(stem), 4) for stem in ("orders", "payments", "trimmed"))
    partitions = [partition for topic in (orders, payments, trimmed) for partition in kafka.partitions(topic)]
    for topic, index in partitions:
        kafka.produce(topic, chance.randrange(100, 300), partition=index)
    kafka.delete_records({(trimmed, 0): 90, (trimmed, 1): 100})
    writer = kafka.transactions()
    for index, end in enumerate([writer.commit, writer.abort, lambda: None]):
        writer.produce(payments, 5, partition=index)
        end()
    wait_until(lambda: kafka.offsets(payments, "stable")[:2] == kafka.offsets(payments)[:2], "the markers")

    commits = {unique("batch"): {at: chance.randrange(100) for at in chance.sample(partitions, 7)} for _ in range(10)}
    commits[unique("mirrored")] = {(orders, 0): 10**12}
    protocols = ["eager", "cooperative"] + (["consumer"] if kafka.version >= "4" else [])
    live = {unique(protocol): protocol for protocol in protocols}
    commits |= {group: {(orders, 0): 3, (orders, 2): 77, (payments, 2): 9} for group in live}
    kafka.commit_many(commits | {ODD_GROUP: {(orders, 0): kafka.offsets(orders)[0] - 42}})
    for group, protocol in live.items():
        kafka.consumer(group, orders, protocol=protocol, paused=True).wait_assigned(4)
        kafka.wait_for_group(group, members=1)
    return list(commits)


def test_lag_is_what_kafka_consumer_groups_prints(any_kafka, unique, start_lagwatch):
    groups = settle(any_kafka, unique)
    page = start_lagwatch(any_kafka, "--metrics.detail=full").wait_polls(1)
    table = any_kafka.described_by_tool(*groups)

    def ours(name, read=lambda sample: sample.value):
        return {
            (sample.labels["consumergroup"], sample.labels["topic"], int(sample.labels["partition"])): read(sample)
            for sample in page.select(f"kafka_consumergroup_{name}")
            if sample.labels["consumergroup"] in groups
        }

    assert {group for group, _, _ in table} == set(groups)
    # The tool prints a negative lag for a commit past the end; lagwatch gives 0 and a flag.
    assert ours("lag") == {key: max(row.lag, 0) for key, row in table.items() if row.lag is not None}
    assert ours("current_offset") == {key: row.committed for key, row in table.items() if row.committed is not None}
    owners = ours("partition_owner_info", lambda sample: sample.labels["client_id"])
    assert owners == {key: row.client_id for key, row in table.items() if row.client_id}
    for (_, topic, partition), row in table.items():
        assert page.value("kafka_topic_partition_current_offset", topic=topic, partition=partition) == row.end


@pytest.fixture(scope="class")
def groups(shared_kafka, unique):
    with shared_kafka.scope():
        yield settle(shared_kafka, unique)


@pytest.fixture(scope="class")
def lagwatch(shared_kafka, groups):
    with Lagwatch(shared_kafka, "--metrics.detail=full") as lagwatch:
        lagwatch.wait_polls(3)
        yield lagwatch


class TestScraping:
    def test_promql_returns_the_lag(self, shared_kafka, groups, lagwatch, tmp_path):
        expected = dict.fromkeys(groups, 0) | {ODD_GROUP: 42}
        for (group, _, _), row in shared_kafka.described_by_tool(*groups).items():
            expected[group] += max(row.lag or 0, 0)

        def answers(promql):
            found = {sample.labels.get("consumergroup"): sample.value for sample in prometheus.query(promql)}
            assert {group: found.get(group) for group in expected} == expected

        with Prometheus(tmp_path, [f"127.0.0.1:{lagwatch.port}"]) as prometheus:
            eventually(lambda: answers("sum by (consumergroup) (kafka_consumergroup_lag)"))
            eventually(lambda: answers("sum by (consumergroup) (kafka_consumergroup_lag_sum)"))

    def test_promtool_objects_only_to_names_that_kafka_exporter_fixed(self, lagwatch, require):
        require(PROMTOOL, "promtool")
        page = lagwatch.get("/metrics").body
        result = subprocess.run([PROMTOOL, "check", "metrics"], input=page, capture_output=True, check=False)
        objections = (result.stdout + result.stderr).decode().splitlines()
        assert sorted(objections) == [
            f'kafka_consumergroup_{name} non-histogram and non-summary metrics should not have "_sum" suffix'
            for name in ("current_offset_sum", "lag_sum")
        ]

    def test_gzip_holds_the_same_page(self, shared_kafka, groups, start_lagwatch):
        lagwatch = start_lagwatch(shared_kafka, interval="1h")
        lagwatch.wait_for("lagwatch_polls_total", 1)
        plain, packed = lagwatch.get("/metrics"), lagwatch.get("/metrics", {"Accept-Encoding": "gzip"})
        assert (plain.headers["Content-Encoding"], packed.headers["Content-Encoding"]) == (None, "gzip")
        for response in (plain, packed):
            assert response.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"

        def kafka_series(body):
            return [sample for sample in Metrics(body.decode()).samples if sample.name.startswith("kafka_")]

        assert kafka_series(gzip.decompress(packed.body)) == kafka_series(plain.body)
        assert Metrics(plain.body.decode()).group(ODD_GROUP).value("lag_sum") == 42
