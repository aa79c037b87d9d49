"""Offsets on a real ZooKeeper server. tests/frameworks confirms the layouts on their real writers."""

import json
import os
import signal
import socket

import pytest

from rig import free_port, run_lagwatch, wait_until
from rig.zookeeper import ZooKeeper

OLD_SERIES = "kafka_consumergroupzookeeper_lag_zookeeper"


@pytest.fixture(scope="module")
def zookeeper():
    checked = run_lagwatch("check-config", "--kafka.server=127.0.0.1:1", "--storm.root=127.0.0.1:1/spouts")
    if checked.returncode != 0 and os.environ.get("ZOOKEEPER") != "ON":
        assert "--storm.root: this build has no ZooKeeper client" in checked.stderr
        pytest.skip("built without ZooKeeper")
    with ZooKeeper() as server:
        yield server


@pytest.fixture
def topic(kafka, unique):
    topic = kafka.create_topic(unique("orders"), 2)
    kafka.produce(topic, 50)
    return topic


@pytest.fixture
def chroot(unique):
    return "/" + unique("kafka")


@pytest.fixture
def write(zookeeper, chroot):
    """Takes paths below /consumers."""
    return lambda changes: zookeeper.write({f"{chroot}/consumers/{path}": new for path, new in changes.items()})


@pytest.fixture
def watch(kafka, zookeeper, chroot, start_lagwatch):
    def start(*flags, servers=zookeeper.address, timeout="30s", **options):
        source = ["--use.consumelag.zookeeper", f"--zookeeper.server={servers}{chroot}"]
        return start_lagwatch(kafka, *source, f"--poll.timeout={timeout}", *flags, **options)

    return start


def wait_for_lag(lagwatch, group, lag):
    return lagwatch.wait_for("kafka_consumergroup_lag_sum", lag, consumergroup=group)


def wait_for_status(lagwatch, group, status):
    return lagwatch.eventually(lambda page: page.group(group).status == status)


def test_old_consumers_are_ordinary_groups(topic, write, watch):
    write({f"old/offsets/{topic}/0": "8", f"old/offsets/{topic}/1": "0", "old/ids/old_a": "{}", "console/ids": ""})
    write({f"old/owners/{topic}/0": "old_a-0", f"old/owners/{topic}/1": "old_a-1"})
    lagwatch = watch("--metrics.detail=full", "--status.stall-after=1s")
    page = wait_for_status(lagwatch, "old", "stalled")
    seen = page.group("old")
    assert (seen.lags(topic), seen.protocol, seen.value("members")) == ({0: 42, 1: 0}, "zookeeper", 1)
    assert page.by("partition", OLD_SERIES, consumergroup="old", topic=topic) == {"0": 42, "1": 0}
    assert page.group("console").samples == []

    lagwatch.send_signal(signal.SIGSTOP)  # However slow the test, the two changes are one rebalance.
    write({"old/ids/old_b": "{}", f"old/owners/{topic}/1": "old_b-0"})
    lagwatch.send_signal(signal.SIGCONT)
    seen = lagwatch.wait_for("kafka_consumergroup_partition_moves_total", 1, consumergroup="old").group("old")
    assert seen.value("rebalances_total") == 1
    assert seen.by("member_id", "partition_owner_info") == {"old_a": 1, "old_b": 1}

    write({"old/ids": None, "old/owners": None})
    wait_for_status(lagwatch, "old", "stopped")
    write({"old": None})
    assert wait_for_status(lagwatch, "old", "missing").group("old").lags(topic) == {}
    assert lagwatch.complaints() == []


def test_storm_spouts_under_the_chroot_and_on_their_own(kafka, topic, zookeeper, chroot, start_lagwatch):
    def state(offset):
        return json.dumps({"topology": {"id": "a-1", "name": "a"}, "offset": offset, "partition": 0, "topic": topic})

    zookeeper.write(
        {
            f"{chroot}/spouts/clicks/partition_0": state(8),
            f"{chroot}/spouts/wildcard/{topic}/partition_0": state(20),
            f"{chroot}-own/clicks/partition_0": state(45),
        }
    )
    roots = ["--storm.root=/spouts", f"--storm.root={zookeeper.address}{chroot}-own"]
    lagwatch = start_lagwatch(kafka, f"--zookeeper.server={zookeeper.address}{chroot}", *roots)
    expected = {"clicks": 42, "wildcard": 30, f"storm{chroot}-own/clicks": 5}
    page = lagwatch.eventually(
        lambda page: page.by("consumergroup", "kafka_consumergroup_lag_sum", topic=topic) == expected
    )
    assert (page.group("clicks").protocol, page.select(OLD_SERIES)) == ("storm", [])


def test_bad_node_makes_only_its_group_unknown(topic, write, watch):
    contents = {"good": "8", "garbled": "8 apples", "huge": "8" + " " * 5000, "secret": "8", "excluded": "?"}
    write({f"{group}/offsets/{topic}/0": text for group, text in contents.items()} | {"secret/offsets": False})
    lagwatch = watch("--group.exclude=excluded")
    wait_for_lag(lagwatch, "good", 42)
    page = lagwatch.wait_polls(3)
    causes = {"garbled": "does not hold a number", "huge": "is larger than 4096 bytes", "secret": "may not be read"}
    for (group, cause), line in zip(causes.items(), lagwatch.complaints(), strict=True):
        assert f"group={group}" in line and cause in line
        assert (page.group(group).status, page.group(group).lags(topic)) == ("unknown", {})


def test_group_that_commits_to_both_stays_two_groups(kafka, topic, unique, write, watch):
    group = unique("billing")
    kafka.commit(group, {(topic, 0): 45})
    write({f"{group}/offsets/{topic}/0": "8"})
    page = wait_for_lag(watch(f"--group={group}"), f"zookeeper/{group}", 42)
    assert page.group(group).lags(topic) == {0: 5}
    assert page.by("consumergroup", OLD_SERIES) == {group: 42}


def test_more_nodes_than_fit_in_one_window(topic, write, watch):
    write({f"group-{index}/offsets/{topic}/0": str(index % 50) for index in range(300)})
    expected = {f"group-{index}": 50 - index % 50 for index in range(300)}
    watch().eventually(lambda page: page.by("consumergroup", OLD_SERIES) == expected)


def test_commands_do_not_pass_over_a_source_that_fails(kafka, topic, zookeeper, chroot, unique, write):
    kafka.commit(unique("billing"), {(topic, 0): 45})
    write({f"old/offsets/{topic}/0": "8"})

    def run(server, *args):
        flags = [f"--kafka.server={kafka.bootstrap}", "--use.consumelag.zookeeper", f"--zookeeper.server={server}"]
        result = run_lagwatch(*args, *flags, f"--topic.filter={topic}")
        return result.returncode, result.stdout + result.stderr

    status, output = run(zookeeper.address + chroot, "describe", "old", "--max-lag=41", "--poll.timeout=30s")
    assert status == 1 and "old has a lag of 42" in output
    status, output = run(f"{zookeeper.address}/typo", "describe", "--max-lag=100", "--poll.timeout=30s")
    assert status == 1 and "groups may be missing" in output and "/typo/consumers does not exist" in output
    status, output = run(f"127.0.0.1:{free_port()}", "doctor")
    assert status == 1 and "FAULT  zookeeper offsets at" in output and "no answer within" in output


def test_dead_and_silent_servers_in_the_list_are_passed_over(topic, zookeeper, write, watch):
    write({f"old/offsets/{topic}/0": "8"})
    with socket.create_server(("127.0.0.1", 0)) as silent:
        servers = f"127.0.0.1:{free_port()},127.0.0.1:{silent.getsockname()[1]},{zookeeper.address}"
        wait_for_lag(watch(servers=servers, timeout="2s"), "old", 42)


def test_expired_session_is_replaced(topic, zookeeper, write, watch):
    write({f"old/offsets/{topic}/0": "8"})
    lagwatch = watch(timeout="1s")
    wait_for_lag(lagwatch, "old", 42)
    lagwatch.send_signal(signal.SIGSTOP)
    wait_until(lambda: zookeeper.clients() == 0, "the session to expire")
    write({f"old/offsets/{topic}/0": "20"})
    lagwatch.send_signal(signal.SIGCONT)
    wait_for_lag(lagwatch, "old", 30)
    wait_until(lambda: zookeeper.clients() == 1, "one new session")


def test_frozen_then_rebuilt_server(kafka, topic, unique, zookeeper, write, watch):
    billing = unique("billing")
    write({f"old/offsets/{topic}/0": "8"})
    lagwatch = watch("--poll.stale-after=1s", timeout="1s", interval="200ms")
    wait_for_lag(lagwatch, "old", 42)

    zookeeper.server.send_signal(signal.SIGSTOP)
    try:
        kafka.commit(billing, {(topic, 0): 45})
        wait_for_lag(lagwatch, billing, 5)
        assert wait_for_lag(lagwatch, "old", None).group("old").status == "unknown"
        zookeeper.server.kill()
        wait_until(lambda: "NO_ANSWER" in lagwatch.metrics().text, "the failure to be counted")
        lagwatch.wait_polls(10)
        [line] = [line for line in lagwatch.complaints() if "source=zookeeper" in line]
        assert "no answer within 1s" in line
    finally:
        # A server without its old data refuses every client that remembers newer changes.
        zookeeper.server.kill()
        zookeeper.start(empty=True)
    write({f"old/offsets/{topic}/0": "20"})
    wait_for_lag(lagwatch, "old", 30)
