"""The limit on threads is reached, at each point at which lagwatch or librdkafka would start one."""

import contextlib
import os
import socket

import pytest

from rig import eventually, wait_until
from rig.lagwatch import BINARY

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give lagwatch a user id of its own")


def with_threads(limit, folder):
    """The limit counts by real user id, and does not hold for those with these two capabilities."""
    user = 1_000_000 + os.getpid() * 100 + limit
    wrapper = folder / f"lagwatch-{limit}"
    wrapper.write_text(f"""#!/bin/sh
        exec prlimit --nproc={limit} setpriv --ruid={user} --bounding-set=-sys_resource,-sys_admin "{BINARY}" "$@"
    """)
    wrapper.chmod(0o755)
    return wrapper


def test_readers_of_records_that_get_no_thread_stop_no_poll(kafka, topic, group, start_lagwatch, tmp_path):
    kafka.produce(topic, 50)
    kafka.commit(group, {(topic, 0): 49})  # So short a backlog is read into.
    named = f"--group={group}"
    running = [
        start_lagwatch(kafka, named, "--log.level=debug", binary=with_threads(n, tmp_path)) for n in range(5, 12)
    ]

    # A scrape would need a thread too, so the log has to tell.
    for lagwatch in running:
        wait_until(lambda each=lagwatch: each.log.count("msg=polled groups=1") >= 5, "five polls")
    assert "cannot follow __consumer_offsets" in running[0].log


def test_idle_http_connections_beyond_the_limit_are_refused(kafka, topic, group, start_lagwatch, tmp_path):
    kafka.produce(topic, 50)
    kafka.commit(group, {(topic, 0): 8})
    lagwatch = start_lagwatch(kafka, f"--group={group}", "--log.level=debug", binary=with_threads(64, tmp_path))
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 42)

    with contextlib.ExitStack() as idle:
        for _ in range(70):
            idle.enter_context(socket.create_connection(("127.0.0.1", lagwatch.port)))
        polls = lagwatch.log.count("msg=polled")
        wait_until(lambda: lagwatch.log.count("msg=polled") >= polls + 3, "three more polls")

    kafka.commit(group, {(topic, 0): 9})
    eventually(lambda: lagwatch.wait_for("kafka_consumergroup_lag_sum", 41), tolerate=(AssertionError, OSError))
