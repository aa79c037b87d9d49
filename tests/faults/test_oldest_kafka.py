"""A real Kafka 1.0, the oldest that lagwatch serves."""

import pytest

from rig import Process, free_port, run_lagwatch, wait_until
from rig.jars import framework_java


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    directory, port = tmp_path_factory.mktemp("kafka1"), free_port()
    command = [*framework_java("kafka1", [], "OldKafka"), directory, str(free_port()), str(port)]
    with Process(command, directory / "kafka.log") as kafka:
        wait_until(lambda: kafka.require_running() or "ready" in kafka.log.splitlines(), "Kafka 1.0", timeout=180)
        yield f"127.0.0.1:{port}"


@pytest.mark.parametrize("options", [[], ["--group=billing", "--group=shipping"]], ids=["listed", "named"])
def test_lag_seconds_members_and_the_log_are_read(address, start_lagwatch, options):
    lagwatch = start_lagwatch(address, "--poll.timeout=1m", *options)

    lagwatch.wait_for("lagwatch_rebalance_source", 1, source="log")
    page = lagwatch.eventually(lambda page: 3000 < (page.group("billing").value("lag_seconds") or 0) < 4200)

    assert page.by("consumergroup", "kafka_consumergroup_lag_sum") == {"billing": 42, "shipping": 7}
    assert page.by("consumergroup", "kafka_consumergroup_members") == {"billing": 1, "shipping": 0}
    assert page.select("kafka_consumergroup_flagged_partitions") == []
    assert lagwatch.complaints() == []


def test_doctor_finds_nothing_wrong(address):
    result = run_lagwatch("doctor", f"--kafka.server={address}", "--poll.timeout=1m")
    assert result.returncode == 0, result.stdout + result.stderr
