"""lagwatch beside kafka_exporter 1.9, whose path is in $KAFKA_EXPORTER_BINARY, on one cluster."""

import os
import re

import pytest

from rig import Cluster, Process, eventually, free_port, web

PEER = os.environ.get("KAFKA_EXPORTER_BINARY")
pytestmark = pytest.mark.skipif(not PEER, reason="KAFKA_EXPORTER_BINARY is not set")

GROUP = "kafka_consumergroup_"


def series(url):
    """Read here, since the rig's parser refuses the peer's negative values."""
    found = re.findall(r"^(kafka_\w+)(?:\{(.*)\})? (\S+)$", web.get(f"{url}/metrics").body.decode(), re.MULTILINE)
    return {
        (name, frozenset(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', labels))): float(value)
        for name, labels, value in found
        if name != "kafka_exporter_build_info"
    }


@pytest.fixture(scope="module")
def cluster():
    with Cluster(2, controllers=1) as kafka:
        kafka.create_topic("orders", 3, replicas=2)
        kafka.create_topic("payments", 2)
        kafka.create_topic("silent")
        kafka.produce("orders", 100, partition=None)
        kafka.produce("payments", 20, partition=None)
        kafka.delete_records({("orders", 2): 30})
        everywhere = {("orders", 0): 10, ("orders", 1): 100, ("orders", 2): 5, ("payments", 0): 1, ("payments", 1): 2}
        kafka.commit_many(dict.fromkeys(("idle", "classic", "modern", 'odd "name" ü\\'), everywhere))
        kafka.commit("partial", {("payments", 0): 8})
        kafka.commit("ahead", {("silent", 0): 100})
        kafka.consumer("classic", "orders", paused=True).wait_assigned()
        kafka.consumer("modern", "orders", protocol="consumer", paused=True).wait_assigned()
        yield kafka


def stated_differences(theirs, extra_labels, show_all):
    """Those in docs/migrating.md, as the peer's value and lagwatch's; None is no series."""

    def key(name, **labels):
        return GROUP + name, frozenset((labels | extra_labels).items())

    differences = {
        key("current_offset", consumergroup="partial", topic="payments", partition="1"): (-1, None),
        key("lag", consumergroup="partial", topic="payments", partition="1"): (-1, None),
        key("current_offset_sum", consumergroup="partial", topic="payments"): (7, 8),
        key("lag", consumergroup="ahead", topic="silent", partition="0"): (-100, 0),
        key("lag_sum", consumergroup="ahead", topic="silent"): (-100, 0),
        key("members", consumergroup="modern"): (0, 1),
    }
    if not show_all:
        # The peer then asks only for the partitions that have a commit, and sums no -1.
        del differences[key("current_offset_sum", consumergroup="partial", topic="payments")]
        # The peer takes this group for empty, so it also shows the topic that no member owns.
        unowned = {("consumergroup", "modern"), ("topic", "payments")}
        differences |= {name: (value, None) for name, value in theirs.items() if unowned <= name[1]}
    return {name: values for name, values in differences.items() if name in theirs}


@pytest.mark.parametrize(
    ("flags", "labels", "least"),
    [
        ([], {}, 130),
        (["--topic.filter=^(ord|pay)", "--topic.exclude=ments", "--group.filter=l", "--group.exclude=^idle$"], {}, 30),
        (["--no-offset.show-all", "--kafka.labels=site=east,tier=1"], {"site": "east", "tier": "1"}, 80),
    ],
    ids=["defaults", "filters", "connected-only"],
)
def test_every_series_of_kafka_exporter_is_served_alike(cluster, start_lagwatch, tmp_path, flags, labels, least):
    port = free_port()
    flags = [*flags, *(f"--kafka.server={broker.address()}" for broker in cluster.brokers)]
    lagwatch = start_lagwatch(None, *flags)
    with Process([PEER, f"--web.listen-address=127.0.0.1:{port}", *flags], tmp_path / "peer.log") as peer:
        peer.wait_for_port(port)

        def compare():
            theirs, ours = series(f"http://127.0.0.1:{port}"), series(lagwatch.url)
            assert len(theirs) >= least
            unequal = {key: (value, ours.get(key)) for key, value in theirs.items() if ours.get(key) != value}
            assert unequal == stated_differences(theirs, labels, "--no-offset.show-all" not in flags)
            names = {name for name, _ in theirs}
            assert {key for key in ours.keys() - theirs.keys() if key[0] in names} == set()
            return len(theirs), len(unequal)

        print("series, and stated differences among them:", eventually(compare))
    assert lagwatch.metrics().select("kafka_exporter_build_info")
