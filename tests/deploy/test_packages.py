"""The image's content, run without a container engine, and the files that start it."""

import json
import os
import shlex
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import pytest
import yaml

from rig import run_lagwatch, schemas
from rig.lagwatch import BINARY
from rig.pki import Certificate
from rig.processes import ROOT
from rig.secured import PASSWORD

FINAL_STAGE = (ROOT / "Dockerfile").read_text().partition("FROM scratch\n")[2]
IMAGE = dict(line.split(maxsplit=1) for line in FINAL_STAGE.splitlines())


@pytest.fixture(scope="module")
def image(require, run, tmp_path_factory):
    """The root that the Dockerfile makes, by the same two scripts."""
    require(shutil.which("dpkg"), "a Debian system")
    root = tmp_path_factory.mktemp("image")
    run("deploy/bundle.sh", BINARY, root / "opt/lagwatch")
    run("deploy/image-root.sh", root)
    yield root
    shutil.rmtree(root)


@pytest.fixture
def container(image, tmp_path):
    """Makes a program that runs the image as its Dockerfile says: read-only, as process 1, on our loopback."""
    user, group = IMAGE["USER"].split(":")

    def make(mounts, program=None):
        command = [
            *("bwrap", "--die-with-parent", "--unshare-user", "--unshare-pid", "--as-pid-1", "--cap-drop", "ALL"),
            *("--uid", user, "--gid", group, "--clearenv", "--setenv", *IMAGE["ENV"].split("="), "--chdir", "/"),
            *("--proc", "/proc", "--dev", "/dev", "--remount-ro", "/dev"),
        ]
        files = {f"/{file.relative_to(image)}": file for file in image.rglob("*") if file.is_file()}
        for inside, outside in (files | mounts).items():
            command += ["--ro-bind", outside, inside]
        command += ["--remount-ro", "/", *([program] if program else json.loads(IMAGE["ENTRYPOINT"]))]
        script = tmp_path / "container"
        script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
        script.chmod(0o755)
        return script

    return make


def stop(container):
    """As an engine does: SIGTERM to process 1, which the kernel delivers only if the program handles it."""
    [pid] = Path(f"/proc/{container.pid}/task/{container.pid}/children").read_text().split()
    os.kill(int(pid), signal.SIGTERM)
    return container.popen.wait(60)


def test_the_image_has_one_program_and_nothing_that_only_root_can_read(image):
    paths = list(image.rglob("*"))

    assert [path.relative_to(image) for path in paths if path.parent.name.endswith("bin")] == [
        Path("opt/lagwatch/bin/lagwatch")
    ]
    assert [path for path in paths if path.stat().st_mode & (stat.S_IROTH | stat.S_IWOTH) != stat.S_IROTH] == []
    assert "BEGIN CERTIFICATE" in (image / "etc/ssl/certs/ca-certificates.crt").read_text()
    assert IMAGE["USER"] == "65534:65534"


def test_the_image_resolves_a_broker_and_serves_its_lag(kafka, unique, container, start_lagwatch, tmp_path):
    topic, group = kafka.create_topic(unique("orders")), unique("billing")
    kafka.produce(topic, 50)
    kafka.commit(group, {(topic, 0): 8})
    (tmp_path / "hosts").write_text("127.0.0.1 kafka.test\n")
    program = container({"/etc/hosts": tmp_path / "hosts"}, "lagwatch")

    lagwatch = start_lagwatch(kafka.bootstrap.replace("127.0.0.1", "kafka.test"), f"--group={group}", binary=program)

    lagwatch.wait_for("kafka_consumergroup_lag_sum", 42, consumergroup=group)
    assert lagwatch.complaints() == []
    assert stop(lagwatch) == 0


def test_the_image_logs_in_with_kerberos_over_tls(secured, connect, container):
    mounts = {
        "/etc/ssl/certs/ca-certificates.crt": secured.ca.cert,
        "/etc/hosts": "/etc/hosts",
        "/etc/krb5.conf": secured.kdc.config,
        "/etc/lagwatch/keytab": secured.kdc.add_keytab("contained"),
    }
    options = [
        "--sasl.enabled",
        "--sasl.kerberos-config-path=/etc/krb5.conf",
        "--sasl.keytab-path=/etc/lagwatch/keytab",
    ]

    lagwatch = connect("SASLTLS", "--tls.enabled", *options, binary=container(mounts))

    secured.assert_reads(lagwatch)
    assert stop(lagwatch) == 0


@pytest.mark.parametrize("mechanism", ["plain", "scram-sha512"])
def test_the_image_logs_in_with_a_password(secured, connect, container, tmp_path, mechanism):
    (tmp_path / "password").write_text(PASSWORD)
    program = container({"/etc/lagwatch/password": tmp_path / "password"})
    login = [f"--sasl.mechanism={mechanism}", "--sasl.username=alice", "--sasl.password-file=/etc/lagwatch/password"]

    lagwatch = connect("SASL", "--sasl.enabled", *login, binary=program)

    secured.assert_reads(lagwatch)
    assert stop(lagwatch) == 0


def test_the_bundle_stands_in_for_strimzis_exporter(image, secured, connect, tmp_path):
    """Under kafka_exporter's name, with the flags of Strimzi's start script and the example's variables."""
    (tmp_path / "kafka_exporter").symlink_to(image / "opt/lagwatch/bin/lagwatch")
    exporter = yaml.safe_load((ROOT / "deploy/strimzi/kafka-patch.yaml").read_text())["spec"]["kafkaExporter"]
    client = Certificate(tmp_path, "kafka-exporter", secured.ca)

    lagwatch = connect(
        "MUTUAL",
        *(f"--group.filter={exporter['groupRegex']}", f"--topic.filter={exporter['topicRegex']}", "--tls.enabled"),
        *(f"--tls.ca-file={secured.ca.cert}", f"--tls.cert-file={client.cert}", f"--tls.key-file={client.key}"),
        *("--offset.show-all", "--verbosity=0", "--kafka.version=4.1.0"),
        binary=tmp_path / "kafka_exporter",
        env={variable["name"]: variable["value"] for variable in exporter["template"]["container"]["env"]},
    )

    secured.assert_reads(lagwatch)
    assert lagwatch.get("/healthz").status == 200


@pytest.mark.parametrize("path", ["Dockerfile", "deploy/strimzi/Dockerfile"])
def test_dockerfiles_pass_the_linter(path):
    assert schemas.dockerfile_faults(ROOT / path) == ""


def test_the_dockerfile_linter_sees_a_fault(tmp_path):
    (tmp_path / "Dockerfile").write_text("FROM scratch\nEXPOSE web\n")

    assert "web" in schemas.dockerfile_faults(tmp_path / "Dockerfile")


def test_the_compose_file_is_valid_and_mounts_what_exists(run):
    services = json.loads(run("docker-compose", "--file=deploy/compose/compose.yaml", "config", "--format=json"))[
        "services"
    ]
    mounted = [Path(volume["source"]) for service in services.values() for volume in service.get("volumes", [])]

    assert ROOT / "dashboards" in mounted
    assert [path for path in mounted if not path.exists()] == []
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
    assert Path(services["lagwatch"]["build"]["context"]) == ROOT
    assert run_lagwatch("check-config", *services["lagwatch"]["command"]).returncode == 0


def test_the_systemd_unit_is_valid_and_confined(require, image, tmp_path):
    analyze = require(shutil.which("systemd-analyze"), "systemd")
    unit = tmp_path / "lagwatch.service"
    text = (ROOT / "deploy/systemd/lagwatch.service").read_text()
    # systemd checks that each program exists.
    unit.write_text(text.replace("=/opt/lagwatch/", f"={image}/opt/lagwatch/"))

    verified = subprocess.run([analyze, "verify", unit], capture_output=True, text=True, check=False)
    # On systemd's scale of exposure, 0 is none and 100 is no confinement.
    rated = subprocess.run([analyze, "security", "--offline=true", "--threshold=20", unit], check=False)

    assert (verified.returncode, [line for line in verified.stderr.splitlines() if "lagwatch" in line]) == (0, [])
    assert rated.returncode == 0
