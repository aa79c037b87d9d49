"""From real Kafka through the shipped rules in a real Prometheus: a page for each incident, and for nothing else.

Only the thresholds are shorter than the defaults. An alert with a `for` of minutes counts once it is pending.
"""

import contextlib

import yaml

from deploy.shop import ABANDONED, CONFIG, STALL_AFTER, opened
from rig import Lagwatch, eventually, free_port, wait_until
from rig.processes import ROOT
from rig.prometheus import PROMTOOL, Prometheus

# The status, and the alert without its prefix.
INCIDENTS = {
    "dies": ("stopped", "ConsumerStopped"),
    "half-dies": ("stopped", "ConsumerStopped"),
    "stays-on-two": ("stopped", "ConsumerStopped"),
    "job-that-misses": ("stopped", "ConsumerStopped"),
    "moved-on-and-hangs": ("stalled", "ConsumerStalled"),
    "never-commits-one": ("stalled", "ConsumerStalled"),
    "loops": ("stalled", "ConsumerStalled"),
    "crash-loops": ("stalled", "CrashLoop"),
    "blocked": ("blocked", "ConsumerBlocked"),
    "never-settles": ("rebalancing", "RebalanceStuck"),
    "deleted": ("missing", "GroupMissing"),
    "slow": ("falling_behind", "ConsumerFallingBehind"),
    "near-loss": ("stalled", "DataLossNear"),
    "overtaken": ("ok", "DataLost"),
    "reset": ("ok", "OffsetsSkipped"),
}
WARNINGS = {"CrashLoop", "ConsumerFallingBehind", "OffsetsSkipped"}
HEALTHY = ["healthy", "moved-on", "subset", "one-short", "standby", "nightly", "job"]
DIGEST = (None, "InactiveGroups", "info")


def identify(labels):
    return labels.get("consumergroup"), labels["alertname"].removeprefix("Lagwatch"), labels["severity"]


def alerts(prometheus):
    """When each of the consumer alerts began."""
    return {identify(alert["labels"]): alert["activeAt"] for alert in prometheus.api("alerts")["alerts"]}


def ever_fired(prometheus):
    return {identify(sample.labels) for sample in prometheus.query('last_over_time(ALERTS{alertstate="firing"}[1h])')}


def alerts_only_for(prometheus, groups):
    """Pending alerts too, as far as they last."""

    def check():
        assert DIGEST in alerts(prometheus)
        assert {group for group, _, _ in alerts(prometheus).keys() | ever_fired(prometheus)} == {*groups, None}

    eventually(check)


def have_statuses(lagwatch, wanted):
    def check(page):
        assert {group: page.group(group).status for group in wanted} == wanted

    # The nightly job takes two minutes to judge, whatever the others' stall-after.
    return lagwatch.eventually(check, timeout=300)


def keda_sees(prometheus, group):
    scaler = yaml.safe_load((ROOT / "deploy/kubernetes/keda.yaml").read_text())
    [trigger] = scaler["spec"]["triggers"]
    [seconds] = prometheus.query(trigger["metadata"]["query"].replace("fraud-check", group))
    return seconds.value


def test_day_one_is_quiet_each_incident_alerts_and_a_restart_changes_nothing(require, tmp_path):
    require(PROMTOOL, "promtool")  # The Prometheus that comes without it is too old for the rules.
    config, port = tmp_path / "lagwatch.toml", free_port()
    config.write_text(CONFIG)
    rules = {"global": {"evaluation_interval": "1s"}, "rule_files": [str(ROOT / "deploy/prometheus/rules.yml")]}
    quiet = dict.fromkeys(ABANDONED, "inactive") | dict.fromkeys(HEALTHY, "ok")
    troubled = {group: status for group, (status, _) in INCIDENTS.items()}

    with contextlib.ExitStack() as running:
        prometheus = running.enter_context(Prometheus(tmp_path, [f"127.0.0.1:{port}"], rules))
        shop = running.enter_context(opened())

        def start():
            options = [f"--config={config}", "--metrics.detail=topic"]
            return running.enter_context(Lagwatch(shop.kafka, *options, interval="500ms", port=port))

        def relied_on():
            ranks = prometheus.query("consumergroup:rank:active == 2")
            assert {rank.labels["consumergroup"] for rank in ranks} >= {*shop.services, "job", "job-that-misses"}

        lagwatch = start()
        shop.visit()
        eventually(relied_on, timeout=180)
        page = have_statuses(lagwatch, quiet | {"peek": "stopped", "experiment": "stopped"})
        assert page.group("console-consumer-0").value("lost_offsets") == 10
        assert keda_sees(prometheus, "moved-on") < STALL_AFTER
        alerts_only_for(prometheus, [])

        shop.break_things(lagwatch.wait_polls)
        page = have_statuses(lagwatch, quiet | troubled)
        assert page.group("overtaken").by("reason", "missed_offsets_total") == {"deleted": 3500}
        assert page.group("stays-on-two").flags("growing") == {"unread": 2, "stalled": 1}
        assert page.group("blocked").value("lag_seconds") > 2 * STALL_AFTER
        assert "kind=loss" in lagwatch.log
        wanted = {
            (group, name, "warning" if name in WARNINGS else "critical") for group, (_, name) in INCIDENTS.items()
        }

        def all_alerted():
            assert sorted(wanted - alerts(prometheus).keys()) == []

        eventually(all_alerted)
        before, fired = alerts(prometheus), ever_fired(prometheus)

        assert lagwatch.stop() == 0
        # keep_firing_for alone would cover so short an absence, so the rules' own memory is looked at too.
        wait_until(
            lambda: prometheus.query('alert:lagwatch:held{consumergroup="dies"} unless on () lagwatch_up'),
            "the page to be held without lagwatch",
        )
        lagwatch = start()
        del troubled["deleted"], quiet["job"]  # Only Prometheus remembers these.
        have_statuses(lagwatch, quiet | troubled)
        wait_until(lambda: prometheus.query('kafka_consumergroup_usual_pause_seconds{consumergroup="job"}'), "two runs")

        firing = {alert for alert in wanted if alert[1] not in ("DataLossNear", "ConsumerFallingBehind")}
        after = alerts(prometheus)
        assert {alert: after.get(alert) for alert in firing} == {alert: before[alert] for alert in firing}
        # An alert that was pending at the restart may have fired since.
        assert ever_fired(prometheus) <= fired | before.keys()
        alerts_only_for(prometheus, INCIDENTS)
        assert {rule["health"] for group in prometheus.api("rules")["groups"] for rule in group["rules"]} == {"ok"}
