"""The chart and the sidecar example on a real Kubernetes API server, under the restricted Pod Security Standard.

There is no kubelet and no controller, so nothing starts. Each pod is put to the server as its controller would put it.
"""

import json
import subprocess

import pytest
import yaml

from rig import Process, eventually, free_port
from rig.pki import Certificate, openssl
from rig.processes import ROOT

PROGRAMS = ROOT / ".cache/kubernetes/bin"
CHART = ROOT / "deploy/helm/lagwatch"
EXAMPLES = sorted(path.stem for path in (CHART / "ci").glob("*.yaml"))


class Kubernetes:
    def __init__(self, config):
        self._config = f"--kubeconfig={config}"

    def kubectl(self, *args, document=None):
        return self._run([PROGRAMS / "kubectl", *args], json.dumps(document))

    def helm(self, *args):
        return self._run(["helm", *args], "")

    def restricted_namespace(self, name):
        labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
        namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}
        self.kubectl("create", "--filename=-", document=namespace)
        return f"--namespace={name}"

    def admit(self, namespace, workload):
        pod = {"apiVersion": "v1", "kind": "Pod", **workload["spec"]["template"]}
        pod["metadata"] = pod["metadata"] | {"name": "trial"}
        self.kubectl("create", namespace, "--dry-run=server", "--filename=-", document=pod)

    def _run(self, command, text):
        done = subprocess.run([*command, self._config], input=text, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        assert "PodSecurity" not in done.stderr
        return done.stdout


def operator_kind(kind):
    """Lets the server store the kind. tests/deploy holds the objects to the operator's own schemas."""
    plural = f"{kind.lower()}s"
    anything = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.monitoring.coreos.com"},
        "spec": {
            "group": "monitoring.coreos.com",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": anything}],
        },
    }


@pytest.fixture(scope="module")
def kubernetes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kubernetes")
    authority = Certificate(folder, "ca", authority=True)
    server = Certificate(folder, "server", authority, names="IP:127.0.0.1")
    openssl("genpkey", "-algorithm", "RSA", "-out", folder / "signer")
    (folder / "tokens").write_text("test-token,admin,1,system:masters\n")
    clients, peers, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
    etcd = [PROGRAMS / "etcd", f"--data-dir={folder}/etcd", f"--listen-peer-urls={peers}"]
    etcd += [f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}"]
    api = [PROGRAMS / "kube-apiserver", f"--etcd-servers={clients}", "--endpoint-reconciler-type=none"]
    api += ["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={port}"]
    api += [f"--tls-cert-file={server.cert}", f"--tls-private-key-file={server.key}"]
    api += [f"--token-auth-file={folder}/tokens", "--service-account-issuer=https://127.0.0.1"]
    api += [f"--service-account-key-file={folder}/signer", f"--service-account-signing-key-file={folder}/signer"]
    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": str(authority.cert)}
    config = {
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": cluster}],
        "users": [{"name": "test", "user": {"token": "test-token"}}],
    }
    (folder / "config").write_text(json.dumps(config))
    with Process(etcd, folder / "etcd.log"), Process(api, folder / "api.log") as running:
        running.wait_for_port(port)
        kubernetes = Kubernetes(folder / "config")
        eventually(lambda: kubernetes.kubectl("get", "--raw=/readyz"))
        for kind in ("ServiceMonitor", "PodMonitor", "PrometheusRule"):
            kubernetes.kubectl("create", "--filename=-", document=operator_kind(kind))
        kubernetes.kubectl("wait", "--for=condition=established", "customresourcedefinitions", "--all")
        kubernetes.kubectl("create", "priorityclass", "monitoring")
        yield kubernetes


def workloads(kubernetes, namespace):
    return json.loads(kubernetes.kubectl("get", namespace, "deployments,statefulsets", "--output=json"))["items"]


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_example_installs_and_upgrades_and_its_pods_are_admitted(kubernetes, example):
    namespace = kubernetes.restricted_namespace(example)
    steps = [
        ("install", example, "1"),
        ("upgrade", example, "2"),
        ("upgrade", "minimal", "3"),
        ("upgrade", example, "4"),
    ]
    for command, values, tag in steps:
        image = ["--set=image.repository=registry.example/lagwatch", f"--set-string=image.tag={tag}"]
        kubernetes.helm(command, "eu", CHART, namespace, f"--values={CHART}/ci/{values}.yaml", *image)
        found = workloads(kubernetes, namespace)
        images = {each["spec"]["template"]["spec"]["containers"][0]["image"] for each in found}
        assert images == {f"registry.example/lagwatch:{tag}"}
        for workload in found:
            kubernetes.admit(namespace, workload)
    kubernetes.helm("uninstall", "eu", namespace)
    assert workloads(kubernetes, namespace) == []


def test_the_sidecar_example_is_admitted_and_would_not_be_with_privileges(kubernetes):
    namespace = kubernetes.restricted_namespace("sidecar")
    kubernetes.kubectl("create", namespace, "serviceaccount", "default")
    example = ROOT / "deploy/kubernetes/sidecar.yaml"
    kubernetes.kubectl("apply", namespace, f"--filename={example}")
    [workload] = [each for each in yaml.safe_load_all(example.read_text()) if each["kind"] == "Deployment"]
    kubernetes.admit(namespace, workload)

    workload["spec"]["template"]["spec"]["initContainers"][0]["securityContext"]["allowPrivilegeEscalation"] = True
    with pytest.raises(AssertionError, match="violates PodSecurity"):
        kubernetes.admit(namespace, workload)
