"""The shipped rules and Alertmanager example, from a stopped consumer to the message."""

import http.server
import json
import re
import shutil
import threading
from pathlib import Path

import pytest
import yaml

from rig import Process, free_port, wait_until
from rig.processes import ROOT
from rig.prometheus import ALERTMANAGER, AMTOOL, PROMTOOL, Prometheus

RULES = ROOT / "deploy/prometheus/rules.yml"
ROUTING = ROOT / "deploy/alertmanager/alertmanager.yml"
FILES = [RULES, RULES.with_name("slo.yml"), RULES.with_name("silent-topics.yml")]
CASES = [file.with_stem(f"{file.stem}_test") for file in FILES]
ALL_RULES = [rule for file in FILES for group in yaml.safe_load(file.read_text())["groups"] for rule in group["rules"]]
ALERTS = {rule["alert"]: rule for rule in ALL_RULES if "alert" in rule}


@pytest.fixture
def promtool(require):
    return require(PROMTOOL, "promtool")


def test_rules_pass_their_cases(promtool, run):
    run(promtool, "check", "config", "--lint-fatal", "deploy/prometheus/prometheus.yml")
    run(promtool, "test", "rules", *CASES)


def test_every_alert_has_a_case_that_fires_and_a_runbook_entry():
    cases = [case for file in CASES for case in yaml.safe_load(file.read_text())["tests"]]
    fired = {check["alertname"] for case in cases for check in case.get("alert_rule_test", []) if "exp_alerts" in check}
    entries = re.findall(r"^### (\w+)$", (ROOT / "docs/alerts.md").read_text(), re.MULTILINE)

    assert fired == set(entries) == set(ALERTS)
    for name, rule in ALERTS.items():
        assert rule["annotations"]["runbook_url"] == f"docs/alerts.md#{name.lower()}"


def test_rules_read_only_documented_metrics():
    """The cases make up their own series, so they would not notice a metric that does not exist."""
    read = set(re.findall(r"(?<![\w:])(?:kafka|lagwatch)_\w+", " ".join(rule["expr"] for rule in ALL_RULES)))
    documented = set(re.findall(r"^\| `(\w+)`", (ROOT / "docs/metrics.md").read_text(), re.MULTILINE))

    assert read and read <= documented


@pytest.mark.parametrize(
    ("labels", "receiver"),
    [("team=payments", "payments"), ("team=search", "search"), ("team=nobody", "discard"), ("job=any", "platform")],
)
def test_alerts_are_routed_by_team(require, run, labels, receiver):
    amtool = require(AMTOOL, "amtool 0.28")
    run(amtool, "check-config", ROUTING)

    assert run(amtool, "config", "routes", "test", f"--config.file={ROUTING}", labels).strip() == receiver


@pytest.fixture
def chat():
    """Stands in for Slack's and Teams' webhooks. Yields its address, and the messages by channel."""
    messages = {"platform": [], "payments": [], "search": []}

    class Webhook(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            messages[self.path[1:]].append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"ok")

    with http.server.HTTPServer(("127.0.0.1", 0), Webhook) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", messages
        server.shutdown()


@pytest.fixture
def alertmanager(require, chat, tmp_path):
    """The example, with its secrets in another folder and no patience. Yields its address."""
    url, channels = chat
    for channel in channels:
        (tmp_path / channel).write_text(f"{url}/{channel}\n")
    config = ROUTING.read_text().replace("/etc/alertmanager/secrets", str(tmp_path))
    (tmp_path / ROUTING.name).write_text(config.replace("group_wait: 30s", "group_wait: 1s"))
    shutil.copy(ROUTING.with_name("lagwatch.tmpl"), tmp_path)
    port = free_port()
    program = Path(require(ALERTMANAGER, "Alertmanager 0.28"))
    # Debian's build reads its templates from /usr/share, also when it is only unpacked.
    templates = program.parents[1] / "share"
    unpacked = ["bwrap", "--die-with-parent", "--dev-bind", "/", "/", "--ro-bind", templates, "/usr/share"]
    command = [
        *(unpacked if program.is_relative_to(ROOT) else []),
        program,
        f"--config.file={tmp_path / ROUTING.name}",
        f"--storage.path={tmp_path / 'alerts'}",
        f"--web.listen-address=127.0.0.1:{port}",
        "--cluster.listen-address=",
    ]
    with Process(command, tmp_path / "alertmanager.log") as process:
        process.wait_for_port(port)
        yield f"127.0.0.1:{port}"


@pytest.mark.usefixtures("promtool")  # The Prometheus that comes without it is too old for the rules.
def test_a_stopped_consumer_reaches_its_teams_channel_once(kafka, unique, start_lagwatch, alertmanager, chat, tmp_path):
    _, messages = chat
    topic, prefix = kafka.create_topic(unique("orders")), unique("shop")
    billing, indexer, healthy = f"{prefix}-billing <!channel>", f"{prefix}-indexer [x](y)", f"{prefix}-healthy"
    consumers = [kafka.consumer(group, topic) for group in (billing, indexer, healthy)]
    kafka.traffic(topic, 20)
    teams = tmp_path / "teams.toml"
    teams.write_text("""
        group = [
          { match = "billing", stall-after = "3s", labels = { team = "payments", tier = "gold" } },
          { match = "indexer", stall-after = "3s", labels = { team = "search" } },
        ]""")
    options = [f"--config={teams}", f"--group.filter=^{prefix}", "--cluster.name=eu", "--metrics.detail=topic"]
    replicas = [start_lagwatch(kafka, *options) for _ in range(2)]
    settings = {
        "global": {"evaluation_interval": "500ms"},
        "rule_files": [str(RULES)],
        "alerting": {"alertmanagers": [{"static_configs": [{"targets": [alertmanager]}]}]},
    }
    with Prometheus(tmp_path, [f"127.0.0.1:{replica.port}" for replica in replicas], settings) as prometheus:
        wait_until(lambda: len(prometheus.query('kafka_consumergroup_status{status="ok"}')) == 6, "healthy groups")
        wait_until(lambda: prometheus.api("alertmanagers")["activeAlertmanagers"], "Alertmanager to be found")
        wait_until(lambda: len(prometheus.query("consumergroup:rank:active == 2")) >= 2, "the services to be known")

        for consumer in consumers[:2]:
            consumer.close()

        wait_until(lambda: messages["payments"] and messages["search"], "a message for each team")
        stopped = prometheus.query('ALERTS{alertname="LagwatchConsumerStopped"}')
        health = {rule["health"] for group in prometheus.api("rules")["groups"] for rule in group["rules"]}

    assert sorted(alert.labels["consumergroup"] for alert in stopped) == [billing, indexer]
    assert {alert.labels.get("tier") for alert in stopped} == {"gold", None}
    assert health == {"ok"}
    assert messages["platform"] == []
    [[slack]] = [message["attachments"] for message in messages["payments"]]
    assert slack["title"] == "[FIRING] Kafka consumers on eu"
    assert slack["text"].count(f"LagwatchConsumerStopped (firing): {prefix}-billing &lt;!channel&gt; has unread") == 1
    assert "\nCause: no_members\nRunbook" in slack["text"]
    [[card]] = [message["attachments"] for message in messages["search"]]
    assert card["content"]["body"][1]["text"].count(rf"{prefix}-indexer \[x\](y) has unread") == 1
    assert "Cause: no\\_members\n" in card["content"]["body"][1]["text"]


@pytest.mark.parametrize(("template", "escaped"), [("slack", "&lt;!channel&gt; [x]"), ("teams", r"\<!channel\> \[x\]")])
def test_a_clients_name_is_escaped(require, run, tmp_path, template, escaped):
    alert = {"labels": {"alertname": "Any"}, "annotations": {"diagnosis": "undetermined, client <!channel> [x]"}}
    (tmp_path / "data.json").write_text(json.dumps({"alerts": [alert]}))
    options = [f"--template.glob={ROUTING.with_name('lagwatch.tmpl')}", f"--template.data={tmp_path / 'data.json'}"]
    text = f'--template.text={{{{ template "lagwatch.{template}.text" . }}}}'

    assert f"client {escaped}" in run(require(AMTOOL, "amtool 0.28"), "template", "render", *options, text)
