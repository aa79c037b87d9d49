"""Nobody reads standard error."""

import contextlib
import os

import pytest

from rig import wait_until


@pytest.fixture
def pipe(tmp_path):
    """Two descriptors of one pipe: lagwatch's, which blocks, and the test's, which does not."""
    os.mkfifo(path := tmp_path / "pipe")
    ours, theirs = os.open(path, os.O_RDWR | os.O_NONBLOCK), os.open(path, os.O_WRONLY)
    yield ours, theirs
    os.close(ours)
    os.close(theirs)


def fill(descriptor):
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(descriptor, b"\n")


def test_full_pipe_holds_up_neither_a_poll_nor_sigterm(kafka, topic, group, pipe, start_lagwatch):
    ours, theirs = pipe
    kafka.produce(topic, 50)
    kafka.commit(group, {(topic, 0): 8})
    kafka.consumer(group, topic, paused=True).wait_assigned()
    options = [f"--group.filter=^{group}", "--limits.max-groups=1", "--log.level=debug"]
    lagwatch = start_lagwatch(kafka, *options, stderr=theirs)
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 42)

    fill(ours)
    kafka.commit(f"{group}-surplus", {(topic, 0): 0})  # Draws a warning.
    lagwatch.wait_for("lagwatch_dropped_groups", 1)
    kafka.produce(topic, 10)
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 52)

    log = bytearray()

    def warned():
        with contextlib.suppress(BlockingIOError):
            log.extend(os.read(ours, 1 << 20))
        return b"groups are left out" in log

    wait_until(warned, "the warning to come once there is room")
    fill(ours)
    assert lagwatch.stop() == 0
