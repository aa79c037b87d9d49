"""lagwatch against what kafka_exporter 1.9.0 served for one cluster, as recorded in kafka_exporter/.

With its path in $KAFKA_EXPORTER_BINARY, it runs beside lagwatch and is held to the recording too. A recording that is
absent is then written.
"""

import os
import re
from pathlib import Path

import pytest

from rig import Cluster, Process, eventually, free_port, web

PEER = os.environ.get("KAFKA_EXPORTER_BINARY")
RECORDINGS = Path(__file__).parent / "kafka_exporter"

GROUP = "kafka_consumergroup_"


def lines(url):
    """Without what differs from run to run: ports, and where Kafka puts __consumer_offsets and what it writes there."""
    page = re.sub(r'address="[^"]*"', 'address="ADDRESS"', web.get(f"{url}/metrics").body.decode())
    varying = ("kafka_topic_partition_current_offset", "kafka_topic_partition_leader{")
    kept = [line for line in page.splitlines() if not (line.startswith(varying) and "__consumer_offsets" in line)]
    return "".join(f"{line}\n" for line in sorted(kept) if line.startswith("kafka_") and "_build_info" not in line)


def series(text):
    """Read here, since the rig's parser refuses the peer's negative values."""
    found = re.findall(r"^(\w+)(?:\{(.*)\})? (\S+)$", text, re.MULTILINE)
    return {
        (name, frozenset(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', labels))): float(value)
        for name, labels, value in found
    }


@pytest.fixture(scope="module")
def cluster():
    with Cluster(2, controllers=1) as kafka:
        kafka.create_topic("orders", placement=[[1, 2], [2, 1], [1, 2]])
        kafka.create_topic("payments", placement=[[1], [2]])
        kafka.create_topic("silent", placement=[[2]])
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


CASES = {
    "defaults": [],
    "filters": ["--topic.filter=^(ord|pay)", "--topic.exclude=ments", "--group.filter=l", "--group.exclude=^idle$"],
    "connected-only": ["--no-offset.show-all", "--kafka.labels=site=east,tier=1"],
}


def flags_for(case, cluster):
    return [*CASES[case], *(f"--kafka.server={broker.address()}" for broker in cluster.brokers)]


@pytest.mark.skipif(not PEER, reason="KAFKA_EXPORTER_BINARY is not set")
@pytest.mark.parametrize("case", CASES)
def test_kafka_exporter_serves_what_is_recorded(cluster, tmp_path, case):
    port, recording = free_port(), RECORDINGS / f"{case}.prom"
    command = [PEER, f"--web.listen-address=127.0.0.1:{port}", *flags_for(case, cluster)]
    with Process(command, tmp_path / "peer.log") as peer:
        peer.wait_for_port(port)
        # It often drops the last series of a scrape.
        pages = [lines(f"http://127.0.0.1:{port}") for _ in range(300)]
    served = max(pages, key=len)
    if not recording.exists():
        recording.write_text(served)
    assert served == recording.read_text()


@pytest.mark.parametrize("case", CASES)
def test_every_series_of_kafka_exporter_is_served_alike(cluster, start_lagwatch, case):
    lagwatch = start_lagwatch(None, *flags_for(case, cluster))
    theirs = series((RECORDINGS / f"{case}.prom").read_text())
    assert len(theirs) >= 30
    show_all = case != "connected-only"
    differences = stated_differences(theirs, {} if show_all else {"site": "east", "tier": "1"}, show_all)

    def compare():
        ours = series(lines(lagwatch.url))
        assert {key: (value, ours.get(key)) for key, value in theirs.items() if ours.get(key) != value} == differences
        names = {name for name, _ in theirs}
        assert {key for key in ours.keys() - theirs.keys() if key[0] in names} == set()

    eventually(compare)
    assert lagwatch.metrics().select("kafka_exporter_build_info")
