"""The Helm chart and the examples: valid for Kubernetes, and accepted by lagwatch."""

import copy
import json
import subprocess

import pytest
import yaml

from rig import run_lagwatch, schemas
from rig.pki import Certificate
from rig.processes import ROOT

CHART = "deploy/helm/lagwatch"
IMAGE = "--set=image.repository=registry.example/lagwatch"
BROKER = "--set=kafka.servers={kafka:9092}"
VALUES = sorted(path.stem for path in (ROOT / CHART / "ci").glob("*.yaml"))


def documents(text):
    return [document for document in yaml.safe_load_all(text) if document]


def of_kind(manifests, *kinds):
    return [manifest for manifest in manifests if manifest["kind"] in kinds]


@pytest.fixture(scope="module")
def manifests(run, tmp_path_factory):
    """By the name of a values file or an example. The chart is packed first, as for a repository."""
    directory = tmp_path_factory.mktemp("chart")
    run("helm", "package", CHART, f"--destination={directory}")
    [chart] = directory.iterdir()
    rendered = {
        name: documents(run("helm", "template", "eu", chart, "-n", "kafka", IMAGE, f"--values={CHART}/ci/{name}.yaml"))
        for name in VALUES
    }
    return rendered | {path.stem: documents(path.read_text()) for path in (ROOT / "deploy/kubernetes").iterdir()}


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    """What the Secrets and ConfigMaps hold that the values files name."""
    directory = tmp_path_factory.mktemp("pki")
    authority = Certificate(directory, "ca", authority=True)
    client = Certificate(directory, "client", authority)
    ca = {"ca.crt": authority.cert.read_text()}
    return {
        "cluster-ca": ca,
        "lagwatch-certificate": {"tls.crt": client.cert.read_text(), "tls.key": client.key.read_text()},
        "lagwatch-payments": {"payments.toml": "[[group]]\nmatch = '^ledger$'\nlabels.team = 'payments'\n"},
        "lagwatch-search": {},
        "lagwatch-login": {"password": "secret\n"},
        "kafka-client": {"client.properties": "bootstrap.servers=kafka:9092\n"},
    }


def check_config(workload, pod_name, files, root):
    """Starts `lagwatch check-config` as the kubelet would start the container, with its volumes under `root`."""
    pod = workload["spec"]["template"]["spec"]
    [container] = [c for c in pod["containers"] + pod.get("initContainers", []) if c["name"] == "lagwatch"]
    sources = {
        v["name"]: v.get("secret", {}).get("secretName") or v["configMap"]["name"] for v in pod.get("volumes", [])
    }

    def moved(text):
        return text.replace("/etc/lagwatch/", f"{root}/etc/lagwatch/")

    for mount in container.get("volumeMounts", []):
        directory = root / mount["mountPath"].lstrip("/")
        directory.mkdir(parents=True, exist_ok=True)
        for key, text in files[sources[mount["name"]]].items():
            (directory / key).write_text(moved(text))
    env = {
        variable["name"]: moved(variable["value"]).replace("$$", "$")
        if "value" in variable
        else {"metadata.name": pod_name}[variable["valueFrom"]["fieldRef"]["fieldPath"]]
        for variable in container.get("env", [])
    }
    return run_lagwatch("check-config", *container.get("args", []), env=env)


@pytest.mark.parametrize("name", VALUES)
def test_the_chart_passes_helms_linter(run, name):
    run("helm", "lint", "--strict", CHART, IMAGE, f"--values={CHART}/ci/{name}.yaml")


def test_the_chart_is_for_this_version(run):
    version = yaml.safe_load((ROOT / CHART / "Chart.yaml").read_text())["appVersion"]

    assert version in run_lagwatch("--version").stdout.split()


def test_manifests_follow_their_schemas(manifests):
    everything = [manifest for group in manifests.values() for manifest in group]

    assert of_kind(everything, "ScaledObject") and of_kind(everything, "StatefulSet")
    assert schemas.manifest_faults(everything) == ""


@pytest.mark.parametrize(
    ("field", "value", "complaint"), [("intervall", "30s", "intervall"), ("interval", "?", "pattern")]
)
def test_the_schema_check_sees_a_wrong_field(manifests, field, value, complaint):
    monitor = copy.deepcopy(of_kind(manifests["sidecar"], "PodMonitor")[0])
    monitor["spec"]["podMetricsEndpoints"][0][field] = value

    assert complaint in schemas.manifest_faults([monitor])


@pytest.mark.parametrize(
    ("name", "in_force"),
    [
        ("minimal", ["KAFKA_SERVER = kafka:9092"]),
        ("secure", ["USERNAME = $ConnectionString", "ca/ca.crt", "client/tls.key", "sasl/password"]),
        ("properties", ["properties/client.properties"]),
        ("teams", ["match = ^([a-z]+)-", "lagwatch-payments/payments.toml:1: [[group]] match = ^ledger$"]),
        ("sharded", ["SHARD = eu-lagwatch-r", "SHARDS = 3", "match = ^payments-", "valid: 2 clusters"]),
        ("sidecar", ["--group = fraud-check"]),
    ],
)
def test_lagwatch_accepts_what_each_pod_is_given(manifests, secrets, tmp_path, name, in_force):
    files = secrets | {m["metadata"]["name"]: m["data"] for m in of_kind(manifests[name], "ConfigMap")}
    workloads = of_kind(manifests[name], "Deployment", "StatefulSet")

    assert workloads
    for workload in workloads:
        last_pod = f"{workload['metadata']['name']}-{workload['spec'].get('replicas', 1) - 1}"
        result = check_config(workload, last_pod, files, tmp_path)
        assert result.returncode == 0, result.stderr
        assert [text for text in in_force if text not in result.stdout] == [], result.stdout
        assert "warning" not in result.stdout


def test_each_copy_of_a_sharded_release_has_every_shard_and_is_scraped(manifests):
    copies = of_kind(manifests["sharded"], "StatefulSet")
    [service] = of_kind(manifests["sharded"], "Service")
    [monitor] = of_kind(manifests["sharded"], "ServiceMonitor")
    pods = [each["spec"]["template"]["metadata"]["labels"].items() for each in copies]

    assert [each["spec"]["replicas"] for each in copies] == [3, 3]
    selected = [[each["spec"]["selector"]["matchLabels"].items() <= pod for pod in pods] for each in copies]
    assert selected == [[True, False], [False, True]]
    assert all(service["spec"]["selector"].items() <= pod for pod in pods)
    assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["spec"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]


def test_the_chart_carries_the_rules_and_dashboards_unchanged(manifests):
    texts = [(ROOT / f"deploy/prometheus/{name}.yml").read_text() for name in ("rules", "slo")]
    files = [yaml.safe_load(text.replace("docs/alerts.md#", "https://wiki.example/lag#")) for text in texts]
    shipped = {
        key: json.loads(text)
        for config in of_kind(manifests["sharded"], "ConfigMap")
        if config["metadata"]["labels"].get("grafana_dashboard") == "1"
        for key, text in config["data"].items()
    }

    assert of_kind(manifests["sharded"], "PrometheusRule")[0]["spec"] == {
        "groups": [g for f in files for g in f["groups"]]
    }
    assert shipped == {f"lagwatch-{p.name}": json.loads(p.read_text()) for p in (ROOT / "dashboards").glob("*.json")}


def test_by_default_the_pod_has_no_privileges_and_needs_no_operator(manifests):
    pod = of_kind(manifests["minimal"], "Deployment")[0]["spec"]["template"]["spec"]

    assert {m["kind"] for m in manifests["minimal"]} == {"ConfigMap", "Deployment", "Service", "ServiceAccount"}
    assert pod["automountServiceAccountToken"] is False
    assert pod["securityContext"]["runAsNonRoot"] is True
    assert pod["containers"][0]["securityContext"] == {
        "allowPrivilegeEscalation": False,
        "readOnlyRootFilesystem": True,
        "capabilities": {"drop": ["ALL"]},
    }


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ([BROKER], "set image.repository"),
        ([IMAGE], "set kafka.servers"),
        ([IMAGE, BROKER, "--set=shard=2"], "'shard' not allowed"),
        ([IMAGE, BROKER, "--set=shards=0"], "/shards"),
        ([IMAGE, BROKER, "--set=kafka.tls.ca.existingSecret=ca"], "set kafka.tls.enabled"),
        ([IMAGE, BROKER, "--set=kafka.sasl.username=lagwatch"], "set kafka.sasl.mechanism"),
    ],
)
def test_the_chart_refuses_values_that_cannot_work(options, complaint):
    result = subprocess.run(["helm", "template", ROOT / CHART, *options], capture_output=True, text=True, check=False)

    assert result.returncode != 0
    assert complaint in result.stderr
