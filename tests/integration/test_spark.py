"""Spark checkpoints against a real broker. tests/frameworks confirms the format on Spark itself."""

import contextlib
import fcntl
import json
import signal
from pathlib import Path

import pytest

from rig import run_lagwatch, wait_until


class Checkpoint:
    def __init__(self, directory, group):
        self.directory, self.group, self.batch = directory, group, -1
        self.flag = f"--spark.checkpoint={group}={directory}"

    def plan(self, *sources):
        self.batch += 1
        return self._write("offsets", "v1", '{"batchWatermarkMs":0,"conf":{}}', *map(json.dumps, sources))

    def finish(self, *sources):
        """Returns the batch's file of offsets."""
        planned = self.plan(*sources)
        self._write("commits", "v1", '{"nextBatchWatermarkMs":0}')
        return planned

    def _write(self, log, *lines):
        hidden = self.directory / log / f".{self.batch}.tmp"
        hidden.parent.mkdir(parents=True, exist_ok=True)
        hidden.write_text("\n".join(lines))
        return hidden.rename(hidden.with_name(str(self.batch)))


@pytest.fixture
def query(tmp_path, unique):
    return Checkpoint(tmp_path / "checkpoint", unique("enrich"))


@pytest.fixture
def topic(kafka, unique):
    topic = kafka.create_topic(unique("orders"), 2)
    kafka.produce(topic, 50)
    return topic


def wait_for_lag(lagwatch, group, lag):
    return lagwatch.wait_for("kafka_consumergroup_lag_sum", lag, consumergroup=group)


@contextlib.contextmanager
def hung(file):
    """A lease makes every other process wait in open(), as a mount that hangs does."""
    previous = signal.signal(signal.SIGIO, signal.SIG_IGN)
    with file.open("rb") as holder:
        wait_until(lambda: _lease(holder), "nobody else to have the file open")
        yield lambda: fcntl.fcntl(holder, fcntl.F_GETLEASE) != fcntl.F_WRLCK  # Whether somebody waits.
    signal.signal(signal.SIGIO, previous)


def _lease(holder):
    with contextlib.suppress(BlockingIOError):
        return fcntl.fcntl(holder, fcntl.F_SETLEASE, fcntl.F_WRLCK) == 0
    return False


def test_query_is_an_ordinary_group(kafka, topic, query, start_lagwatch):
    query.finish({topic: {0: 8, 1: 0}}, {"logOffset": 3})
    query.plan({topic: {0: 50, 1: 0}}, {"logOffset": 4})
    lagwatch = start_lagwatch(kafka, query.flag, f"--group={query.group}", "--status.stall-after=1s")

    seen = lagwatch.eventually(lambda page: page.group(query.group).status == "stopped").group(query.group)
    assert (seen.lags(topic), seen.protocol, seen.value("members")) == ({0: 42, 1: 0}, "spark", 0)
    assert seen.value("lag_seconds") >= 1

    query.finish({topic: {0: 50, 1: 0}}, {"logOffset": 4})
    seen = wait_for_lag(lagwatch, query.group, 0).group(query.group)
    assert (seen.status, seen.value("lag_seconds")) == ("ok", 0)
    assert lagwatch.complaints() == []
    assert query.group not in kafka.groups()


def test_missing_or_corrupt_checkpoint_is_unknown_with_one_log_line(kafka, topic, query, start_lagwatch):
    lagwatch = start_lagwatch(kafka, query.flag, f"--group.filter={query.group}", "--poll.stale-after=1s")
    seen = lagwatch.wait_polls(3).group(query.group)
    assert (seen.status, seen.value("lag_sum")) == ("unknown", None)
    [line] = lagwatch.complaints()
    assert f"{query.directory}/commits cannot be listed: No such file" in line

    file = query.finish({topic: {0: 8}})
    wait_for_lag(lagwatch, query.group, 42)
    file.with_name("cut").write_text(file.read_text()[:-3])
    file.with_name("cut").rename(file)
    page = wait_for_lag(lagwatch, query.group, None)
    assert (page.group(query.group).status, page.group(query.group).flags(topic)) == ("unknown", {"unknown": 2})
    assert page.value("lagwatch_errors_total", request="spark", error="MALFORMED") > 0
    assert len([line for line in lagwatch.complaints() if f"{file} is corrupt" in line]) == 1


def test_query_on_another_cluster_is_not_ok(kafka, query, unique, start_lagwatch):
    query.finish({unique("elsewhere"): {0: 8}})
    lagwatch = start_lagwatch(kafka, query.flag, f"--group={query.group}")
    assert lagwatch.wait_polls(2).group(query.group).status == "unknown"
    assert "reads no topic that is visible in this cluster" in lagwatch.log


def test_query_that_keeps_up_with_deletion_loses_nothing(kafka, topic, query, start_lagwatch):
    query.finish({topic: {1: 0}})
    lagwatch = start_lagwatch(kafka, query.flag, f"--group={query.group}", interval="100ms")
    wait_for_lag(lagwatch, query.group, 0)

    def sound(page):
        assert page.group(query.group).flags(topic).keys().isdisjoint({"behind_log", "ahead_of_log"})

    with lagwatch.watching(sound):
        for end in range(10, 400, 10):
            kafka.produce(topic, 10, partition=1)
            query.finish({topic: {1: end}})
            kafka.delete_records({(topic, 1): end})
    kafka.produce(topic, 10, partition=1)
    kafka.delete_records({(topic, 1): 395})
    lagwatch.wait_for("kafka_consumergroup_lost_offsets", 5, consumergroup=query.group)


def test_hung_mount_holds_up_nothing(kafka, topic, query, unique, tmp_path, start_lagwatch):
    healthy, billing = Checkpoint(tmp_path / "healthy", unique("healthy")), unique("billing")
    healthy.finish({topic: {0: 1}})
    file = query.finish({topic: {0: 8}})
    lagwatch = start_lagwatch(kafka, query.flag, healthy.flag, "--poll.timeout=1s", interval="100ms")
    wait_for_lag(lagwatch, query.group, 42)

    def waiting_threads():
        count = 0
        for task in Path(f"/proc/{lagwatch.pid}/task").iterdir():
            with contextlib.suppress(OSError):
                count += "lease" in (task / "wchan").read_text()
        return count

    with hung(file):
        lagwatch.eventually(lambda page: page.group(query.group).status == "unknown")
        healthy.finish({topic: {0: 40}})
        kafka.commit(billing, {(topic, 0): 45})
        wait_for_lag(lagwatch, healthy.group, 10)
        wait_for_lag(lagwatch, billing, 5)
        wait_until(lambda: "no answer within 1s" in lagwatch.log, "the hang to be logged")
        lagwatch.wait_polls(10)
        wait_until(lambda: waiting_threads() == 1, "exactly one thread to wait for the file", timeout=10)
    assert len([line for line in lagwatch.complaints() if query.group in line]) == 1
    query.finish({topic: {0: 50}})
    wait_for_lag(lagwatch, query.group, 0)

    with hung(query.finish({topic: {0: 50}})) as awaited:
        wait_until(awaited, "lagwatch to open the file")
        assert lagwatch.stop(timeout=20) == 0


def test_query_beside_a_followed_offsets_log(kafka, topic, query, unique, start_lagwatch):
    kafka.commit(unique("billing"), {(topic, 0): 45})
    query.finish({topic: {0: 8}})
    lagwatch = start_lagwatch(kafka, query.flag)
    lagwatch.wait_for("lagwatch_rebalance_source", 1, source="log")
    assert lagwatch.wait_polls(3).group(query.group).lags(topic) == {0: 42}


def test_name_shared_with_a_kafka_group_is_kept_apart(kafka, topic, query, start_lagwatch):
    query.finish({topic: {0: 40}})
    lagwatch = start_lagwatch(kafka, query.flag, f"--group.filter={query.group}")
    wait_for_lag(lagwatch, query.group, 10)

    with lagwatch.watching(lambda page: not any(s.value for s in page.select("kafka_consumergroup_rewinds_total"))):
        kafka.commit(query.group, {(topic, 0): 8})
        page = wait_for_lag(lagwatch, query.group, 42)
        assert page.by("consumergroup", "kafka_consumergroup_lag_sum") == {query.group: 42, f"spark/{query.group}": 10}
        kafka.commit(query.group, {(topic, 0): 50})
        wait_for_lag(lagwatch, query.group, 0)
        kafka.delete_groups(query.group)
        page = wait_for_lag(lagwatch, query.group, 10)
    assert page.by("consumergroup", "kafka_consumergroup_lag_sum") == {query.group: 10}


def test_shards_and_caps_apply(kafka, topic, unique, tmp_path, start_lagwatch):
    stem = unique("job")
    queries = [Checkpoint(tmp_path / str(index), f"{stem}-{index}") for index in range(6)]
    for query in queries:
        query.finish({topic: {0: 8}})
    flags = [f"--group.filter={stem}", *(query.flag for query in queries)]

    def lags(page):
        return page.by("consumergroup", "kafka_consumergroup_lag_sum")

    shards = [start_lagwatch(kafka, *flags, "--total-shards=2", f"--shard={shard}") for shard in (0, 1)]
    first, second = (lags(shard.wait_polls(3)) for shard in shards)
    assert first and second and len(first) + len(second) == 6
    assert first | second == {query.group: 42 for query in queries}

    page = start_lagwatch(kafka, *flags, "--limits.max-groups=4").wait_for("lagwatch_dropped_groups", 2)
    assert len(page.select("kafka_consumergroup_info")) == 4


def test_reload_adds_and_removes_queries(kafka, topic, query, tmp_path, start_lagwatch):
    query.finish({topic: {0: 8}})
    config = tmp_path / "lagwatch.toml"
    config.write_text('[spark.checkpoint]\nbefore = "checkpoint"')
    lagwatch = start_lagwatch(kafka, f"--config={config}")
    wait_for_lag(lagwatch, "before", 42)
    config.write_text('[spark.checkpoint]\nafter = "checkpoint"')
    lagwatch.send_signal(signal.SIGHUP)
    assert wait_for_lag(lagwatch, "after", 42).group("before").samples == []


def test_describe_fails_for_a_named_query_that_it_cannot_read(kafka, group, topic, tmp_path):
    kafka.commit(group, {(topic, 0): 0})
    options = [f"--spark.checkpoint=enrich={tmp_path}/missing", f"--kafka.server={kafka.bootstrap}"]
    result = run_lagwatch("describe", "enrich", *options)
    assert result.returncode == 1
    assert f"{tmp_path}/missing" in result.stderr
    assert run_lagwatch("describe", group, *options).returncode == 0
