"""Several clusters in one process, and changes to the TOML files."""

import itertools
import shutil
import signal
import socket

import pytest

from rig import free_port, run_lagwatch, wait_until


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


class ConfigMap:
    """A folder that is laid out and updated as the kubelet does it."""

    def __init__(self, folder, **files):
        self.folder = folder
        self._versions = itertools.count()
        folder.mkdir()
        self.update(**files)

    def update(self, **files):
        old = list(self.folder.glob("..2027*"))
        version = self.folder / f"..2027_{next(self._versions)}"
        version.mkdir()
        for name, text in files.items():
            (version / f"{name}.toml").write_text(text)
        (self.folder / "..data_tmp").symlink_to(version.name)
        (self.folder / "..data_tmp").rename(self.folder / "..data")
        for link in self.folder.glob("*.toml"):
            if link.stem not in files:
                link.unlink()
        for name in files:
            if not (link := self.folder / f"{name}.toml").is_symlink():
                link.symlink_to(f"..data/{name}.toml")
        for each in old:
            shutil.rmtree(each)


def rule(match, **labels):
    return "\n".join(["[[group]]", f"match = '{match}'", *(f"labels.{k} = '{v}'" for k, v in labels.items()), ""])


def test_each_team_changes_its_own_configmap_unasked(kafka, backlog, start_lagwatch, tmp_path):
    group, _ = backlog
    payments = ConfigMap(tmp_path / "payments", rules=rule("^([a-z]+)-", team="$1"))
    search = ConfigMap(tmp_path / "search", rules=rule(".", tier="one"))
    lagwatch = start_lagwatch(kafka, f"--group={group}", f"--config={payments.folder}", f"--config={search.folder}")
    lagwatch.wait_for("kafka_consumergroup_info", 1, team="billing", tier="one")

    payments.update(rules="[[group]]\nmatch = '('")
    search.update(renamed=rule(".", tier="two"))
    lagwatch.wait_for("kafka_consumergroup_info", 1, team="billing", tier="two")
    lagwatch.wait_for("lagwatch_config_last_reload_successful", 0)
    wait_until(lambda: f"{payments.folder}/rules.toml:2: match" in lagwatch.log, "the broken file to be named")

    payments.update()
    lagwatch.wait_for("lagwatch_config_last_reload_successful", 1)
    lagwatch.wait_for("kafka_consumergroup_info", None, team="billing")


def test_teams_broken_rules_fail_the_check_but_not_a_start(kafka, backlog, start_lagwatch, tmp_path):
    teams = ConfigMap(tmp_path / "teams", good=rule(".", team="pay"), bad="[[group]]\nmatch = oops")
    flags = [f"--group={backlog[0]}", f"--config={teams.folder}"]
    checked = run_lagwatch("check-config", f"--kafka.server={kafka.bootstrap}", *flags)
    assert (checked.returncode, "bad.toml:2" in checked.stderr) == (2, True)

    lagwatch = start_lagwatch(kafka, *flags)
    page = lagwatch.wait_for("kafka_consumergroup_info", 1, team="pay")
    assert page.value("lagwatch_config_last_reload_successful") == 0
    assert any("bad.toml:2" in line for line in lagwatch.complaints())


def test_refused_file_is_taken_up_once_the_file_that_it_names_arrives(configured, tmp_path):
    old = cluster("old", f"127.0.0.1:{free_port()}", 'poll.timeout = "100ms"')
    lagwatch = configured(old)
    assert "reload failed" in lagwatch.reload(old.replace("old", "new") + 'kafka.properties-file = "late"')
    (tmp_path / "late").write_text("client.id=late")
    lagwatch.wait_for("lagwatch_up", 0, cluster_name="new")
