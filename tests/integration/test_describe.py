"""`lagwatch describe`."""

import contextlib
import json
import os
import pty
import re
import socket
import subprocess
import time

import pytest

from rig import Cluster, Process, eventually, free_port, run_lagwatch, wait_until
from rig.lagwatch import BINARY, environment

HOUR = 3600
# A loaded machine must not pass for a silent broker.
PATIENT = "--poll.timeout=30s"


def describe(kafka, *args):
    return run_lagwatch("describe", f"--kafka.server={kafka.bootstrap}", PATIENT, *args)


def described(kafka, *args):
    done = describe(kafka, "--output=json", *args)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["groups"]


def on_terminal(*args, env=None):
    """All that the command shows."""
    ours, theirs = pty.openpty()
    variables = environment({"TERM": "xterm", "NO_COLOR": ""} | (env or {}))
    shown = b""
    with subprocess.Popen([BINARY, *args], stdout=theirs, stderr=theirs, env=variables), open(ours, "rb", 0) as screen:
        os.close(theirs)
        with contextlib.suppress(OSError):  # How Linux tells that the other end has closed.
            while piece := screen.read(4096):
                shown += piece
    return shown.decode()


@pytest.fixture
def orders(kafka, unique):
    """A hundred records, one every six minutes for the last ten hours."""
    topic, now = kafka.create_topic(unique("orders")), int(time.time())
    kafka.produce(topic, timestamps=[(now - 360 * (100 - offset)) * 1000 for offset in range(100)])
    return topic


def test_table_is_worst_first_with_settled_ages_and_no_verdict_that_needs_time(kafka, unique, orders):
    stem = unique("shop")
    kafka.commit_many({f"{stem}-{name}": {(orders, 0): at} for name, at in {"a": 100, "b": 75, "c": 15}.items()})
    done = describe(kafka, f"--group.filter=^{stem}", "--all-groups")
    assert (done.returncode, done.stderr) == (0, "")
    assert re.fullmatch(
        rf"""GROUP        BEHIND  LAG  MEMBERS  STATE  STATUS
{stem}-c   8h[234]\dm   85        0  empty  unknown
{stem}-b   2h[23]\dm   25        0  empty  unknown
{stem}-a      0s    0        0  empty  ok

One look .*--watch.*
""",
        done.stdout,
    ), done.stdout


def test_one_look_judges_by_the_age_of_the_backlog(kafka, unique, orders):
    stem, fresh = unique("shop"), kafka.create_topic(unique("fresh"))
    kafka.produce(fresh, 10)
    kafka.commit_many({f"{stem}-current": {(fresh, 0): 1}, f"{stem}-behind": {(orders, 0): 1}})
    kafka.commit(f"{stem}-left", {(orders, 0): 1})
    kafka.consumer(f"{stem}-current", fresh, paused=True).wait_assigned()
    kafka.consumer(f"{stem}-behind", orders, paused=True).wait_assigned()
    kafka.consumer(f"{stem}-left", orders, paused=True).wait_assigned().close()
    kafka.wait_for_group(f"{stem}-left", members=0, state="Empty")
    found = described(kafka, f"--group.filter=^{stem}", "--status.stall-after=1h")
    verdicts = [(group["name"], group["status"]) for group in found]
    assert verdicts == [(f"{stem}-left", "stopped"), (f"{stem}-behind", "unknown"), (f"{stem}-current", "ok")]


def test_topic_filter_gives_the_topic_and_only_its_readers(kafka, unique, orders):
    topic, reader = kafka.create_topic(unique("clicks"), 3), unique("reader")
    kafka.commit_many({reader: {(topic, 0): 0}, unique("other"): {(orders, 0): 100}})
    kafka.traffic(topic, 30)

    def check():
        done = describe(kafka, f"--topic.filter=^{topic}$")
        assert re.match(rf"TOPIC .* READERS  UNREAD\n{topic} +3 +[1-9][\d.]* +1  1-2\n\nGROUP ", done.stdout), done

    eventually(check)  # On a loaded machine the producer may rest for a whole look.
    found = json.loads(describe(kafka, f"--topic.filter=^{topic}$", "--output=json").stdout)
    assert [group["name"] for group in found["groups"]] == [reader]
    assert [group["name"] for group in found["topics"][0]["groups"]] == [reader]
    assert describe(kafka, "--topic.filter=^no such$").stdout == "No topic that can be seen matches --topic.filter.\n"


def test_a_share_group_is_described_by_name(kafka, unique, orders):
    group = unique("queue")
    kafka.start_share_group(group, orders)
    kafka.share_consumer(group, orders)

    def check():
        [found] = described(kafka, group)
        assert (found["protocol"], found["member_count"], found["lag"]) == ("share", 1, 0)

    eventually(check)


def test_json_agrees_with_kafkas_own_tool(any_kafka, unique):
    kafka = any_kafka
    topic, group = kafka.create_topic(unique("orders"), 3), unique("billing")
    kafka.produce(topic, 50, partition=None)
    kafka.commit(group, {(topic, 0): 8, (topic, 1): 50})
    kafka.consumer(group, topic, client_id="worker", paused=True).wait_assigned(3)
    [found] = described(kafka, group)
    ours = {
        (group, row["topic"], row["partition"]): (row["committed"], row["end"], row["lag"], row["owner"]["client_id"])
        for row in found["partitions"]
    }
    assert ours == kafka.described_by_tool(group)
    assert (found["lag"], found["member_count"], found["consume_rate"]) == (42, 1, None)
    assert "partitions" not in described(kafka, group, "--no-partitions")[0]


def test_limits_set_the_exit_status(kafka, unique, orders):
    group = unique("billing")
    kafka.commit(group, {(orders, 0): 90})
    for limit, status in [("lag=10", 0), ("lag=9", 1), (f"lag-seconds={2 * HOUR}", 0), (f"lag-seconds={HOUR // 2}", 1)]:
        done = describe(kafka, group, f"--max-{limit}")
        assert (done.returncode, "above --max-lag" in done.stderr) == (status, status == 1), done


def test_unknown_lag_never_passes_for_drained(kafka, unique, orders):
    fresh, mirrored = unique("fresh"), unique("mirrored")
    kafka.consumer(fresh, orders, paused=True).wait_assigned()
    kafka.commit(mirrored, {(orders, 0): 5000})
    for args, words in [
        ([fresh], "has not committed"),
        ([mirrored], "past the end"),
        (["--group.filter=^matches nothing$"], "no group"),
    ]:
        done = describe(kafka, *args, "--max-lag=1000")
        assert (done.returncode, words in done.stderr) == (1, True), done


def test_a_last_transaction_marker_is_lag_but_no_delay(kafka, unique):
    topic, group = kafka.create_topic(unique("ledger")), unique("books")
    with kafka.transactions() as producer:
        producer.produce(topic, 1)
        producer.commit()
    wait_until(lambda: kafka.offsets(topic, "stable") == [2], "the marker")
    kafka.commit(group, {(topic, 0): 1})
    [found] = described(kafka, group, "--max-lag-seconds=0")
    assert (found["lag"], found["lag_seconds"], found["status"]) == (1, 0, "ok")


def test_watch_reaches_a_verdict_and_ends_once_the_group_has_drained(kafka, unique, orders, tmp_path):
    group = unique("billing")
    kafka.commit(group, {(orders, 0): 40})
    options = ["--watch", "--max-lag=0", "--poll.interval=200ms", "--status.stall-after=1s", PATIENT]
    command = [BINARY, "describe", group, f"--kafka.server={kafka.bootstrap}", *options]
    with Process(command, tmp_path / "out", env=environment()) as watch:
        wait_until(lambda: "stopped" in watch.log, "a verdict")
        assert watch.running
        kafka.commit(group, {(orders, 0): 100})
        assert watch.popen.wait(60) == 0
        assert "\x1b" not in watch.log


def test_unknown_group_gets_the_nearest_names(kafka, unique, orders):
    stem = unique("invoices")
    kafka.commit_many({name: {(orders, 0): 1} for name in (f"{stem}-eu", f"{stem}-us")})
    done = describe(kafka, f"{stem}-ue", f"{stem}-us")
    assert done.returncode == 1
    assert f'no group "{stem}-ue"' in done.stderr
    assert f"{stem}-eu" in done.stderr
    assert f"{stem}-us" in done.stdout


def test_colour_only_on_a_terminal_and_never_from_a_name(kafka, unique, orders):
    group = unique("billing") + "\x1b[31m"
    kafka.commit(group, {(orders, 0): 100})
    args = ["describe", group, f"--kafka.server={kafka.bootstrap}", PATIENT]
    coloured = on_terminal(*args)
    assert "\x1b[32mok" in coloured
    assert "\x1b[31m" not in coloured
    assert "\\x1b[31m" in coloured
    assert not re.search(r"\x1b\[\d*m", on_terminal(*args, env={"NO_COLOR": "1"}))
    assert "\x1b" not in run_lagwatch(*args).stdout


def test_silent_cluster_shows_progress_then_fails():
    with socket.create_server(("127.0.0.1", 0)) as mute:
        args = ["describe", f"--kafka.server=127.0.0.1:{mute.getsockname()[1]}", "--poll.timeout=1s"]
        assert "Asking Kafka..." in on_terminal(*args)
        done = run_lagwatch(*args, "--output=json")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Kafka does not answer" in done.stderr
    assert "Asking" not in done.stderr


def test_a_broker_out_of_reach_makes_the_list_suspect():
    kafka = Cluster(2, controllers=1)
    kafka.broker(2).advertised["PLAINTEXT"] = f"127.0.0.1:{free_port()}"

    def check():
        done = run_lagwatch("describe", f"--kafka.server={kafka.broker(1).address()}", "--poll.timeout=1s")
        assert done.returncode == 1
        assert re.search("broker 2 at .* groups may be missing", done.stderr), done

    with kafka:
        eventually(check)  # On a loaded machine the good broker may miss the time-out too.


def test_its_flags_are_refused_elsewhere():
    for args in (["--watch"], ["doctor", "--max-lag=1"], ["describe", "a", "--all-groups"]):
        done = run_lagwatch(*args, f"--kafka.server=127.0.0.1:{free_port()}")
        assert (done.returncode, args[-1].split("=")[0] in done.stderr) == (2, True), done
