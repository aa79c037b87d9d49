"""Several clusters in one process, and SIGHUP."""

import signal
import socket

import pytest

from rig import free_port, wait_until


@pytest.fixture
def configured(start_lagwatch, tmp_path):
    """Starts lagwatch on a TOML text. Its `reload` swaps the text, and returns what was logged about that."""
    path = tmp_path / "lagwatch.toml"

    def start(text):
        path.write_text(text)
        lagwatch = start_lagwatch(None, f"--config={path}")

        def reload(text):
            wait_until(lambda: lagwatch.get("/healthz").status == 200, "the start")
            before = len(lagwatch.log)
            path.write_text(text)
            lagwatch.send_signal(signal.SIGHUP)
            wait_until(lambda: " reload=" in lagwatch.log[before:], "the reload")
            return lagwatch.log[before:]

        lagwatch.reload = reload
        return lagwatch

    return start


@pytest.fixture
def silent():
    """The address of a broker that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture
def backlog(kafka, unique):
    """A group that is 42 behind, and its topic."""
    group, topic = unique("billing"), kafka.create_topic(unique("orders"))
    kafka.produce(topic, 50)
    kafka.commit(group, {(topic, 0): 8})
    return group, topic


def cluster(name, server, *lines):
    return "\n".join(["[[cluster]]", f'name = "{name}"', f'kafka.server = "{server}"', *lines, ""])


def test_reload_keeps_counters_and_history(kafka, backlog, configured):
    group, topic = backlog
    settings = f'kafka.server = "{kafka.bootstrap}"\n"group.names" = ["{group}"]\n'
    lagwatch = configured(settings)
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 42, consumergroup=group)
    for offset in (2, 10):
        kafka.commit(group, {(topic, 0): offset})
        before = lagwatch.wait_for("kafka_consumergroup_lag_sum", 50 - offset, consumergroup=group)
    progress = before.group(group).value("last_progress_timestamp_seconds")
    assert progress

    # The property makes it connect anew.
    lagwatch.reload(f'{settings}kafka.property.client.id = "other"\n[[group]]\nmatch = "."\nlabels.team = "pay"')
    after = lagwatch.wait_for("kafka_consumergroup_info", 1, consumergroup=group, team="pay")
    assert after.group(group).value("lag_sum") == 40
    assert after.group(group).value("rewinds_total") == 1
    assert after.group(group).value("last_progress_timestamp_seconds") == pytest.approx(progress, abs=0.01)
    assert after.value("lagwatch_polls_total") > before.value("lagwatch_polls_total")


def test_dead_clusters_do_not_touch_a_live_one(kafka, backlog, configured, silent):
    group, topic = backlog
    lagwatch = configured(
        cluster("frozen", silent, 'poll.timeout = "5m"')
        + cluster("gone", f"127.0.0.1:{free_port()}", 'poll.timeout = "200ms"')
        + cluster("live", kafka.bootstrap, f'group = "{group}"')
    )
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 42, cluster_name="live")
    lagwatch.wait_for("lagwatch_up", 0, cluster_name="gone")
    kafka.produce(topic, 8)
    page = lagwatch.wait_for("kafka_consumergroup_lag_sum", 50, cluster_name="live")
    assert page.value("lagwatch_up", cluster_name="live") == 1
    assert page.by("cluster_name", "kafka_brokers") == {"live": 1}
    assert not [line for line in lagwatch.complaints() if "cluster=live" in line]


def test_clusters_come_and_go_without_waiting_for_a_silent_one(kafka, backlog, configured, silent):
    scope = f'group = "{backlog[0]}"\n'
    frozen = cluster("frozen", silent, 'poll.timeout = "5m"')
    slow = cluster("slow", silent, 'poll.timeout = "2s"')
    a, b = cluster("a", kafka.bootstrap), cluster("b", kafka.bootstrap)
    lagwatch = configured(scope + a + frozen)
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 42, cluster_name="a")

    def only(*names):
        def check(page):
            assert {sample.labels.get("cluster_name") for sample in page.samples} - {None} == set(names)
            assert page.by("cluster_name", "kafka_consumergroup_lag_sum") == dict.fromkeys(names, 42)

        lagwatch.eventually(check)

    lagwatch.reload(scope + a + b)
    only("a", "b")
    lagwatch.reload(scope + b + slow)
    lagwatch.reload(scope + b)
    only("b")
    # Two names return while their old polls still hang. Only the cluster itself waits for that.
    lagwatch.reload(scope + b + frozen + cluster("slow", kafka.bootstrap))
    only("b", "slow")


def test_bad_file_is_reported_each_time_and_the_old_settings_stay(configured):
    old = cluster("old", f"127.0.0.1:{free_port()}", 'poll.timeout = "100ms"')
    new = old.replace("old", "new")
    lagwatch = configured(old)
    for text, complaint in [
        (new + "poll.intervall = 5", "lagwatch.toml:5: poll.intervall: unknown key"),
        (new + "poll.intervall = 5", "lagwatch.toml:5: poll.intervall: unknown key"),
        (new + 'tls = { enabled = true, ca-file = "none.pem" }', "none.pem"),
        ('web.basic-auth-file = "nobody"\n' + new, "nobody"),
        ("", "no broker"),
    ]:
        logged = lagwatch.reload(text)
        assert "reload failed" in logged
        assert complaint in logged
    page = lagwatch.wait_polls(1)
    assert page.by("cluster_name", "lagwatch_up") == {"old": 0}
    assert page.value("lagwatch_config_last_reload_successful") == 0

    lagwatch.reload(old)
    lagwatch.wait_for("lagwatch_config_last_reload_successful", 1)


def test_reload_changes_the_log_and_says_what_needs_a_restart(configured):
    settings = f'kafka.server = "127.0.0.1:{free_port()}"\npoll.timeout = "100ms"\n'
    lagwatch = configured(settings)
    logged = lagwatch.reload(settings + 'log.level = "debug"\nweb.telemetry-path = "/other"')
    assert 'only after a restart" option=web.telemetry-path' in logged
    assert [lagwatch.get(path).status for path in ("/metrics", "/other")] == [200, 404]
    wait_until(lambda: "level=debug" in lagwatch.log, "a debug line")
