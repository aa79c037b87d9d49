"""The Dockerfile, built unchanged by buildah, and its image against Kafka.

No registry is asked. The two base images are made here: a Debian 12 that trusts what this system trusts, and one that
holds this system's micromamba.
"""

import json
import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from rig.processes import ROOT


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    """Its command, with a store of its own."""
    store = tmp_path_factory.mktemp("buildah")
    settings = [f"TMPDIR={store}", "BUILDAH_ISOLATION=chroot"]
    yield ["env", *settings, "buildah", "--storage-driver=vfs", f"--root={store}/root", f"--runroot={store}/run"]
    shutil.rmtree(store)


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=3600, check=True).stdout.strip()


def make_base_image(buildah, name, source, destination):
    container = output(*buildah, "from", "scratch")
    output(*buildah, "add", container, source, destination)
    output(*buildah, "config", "--env=PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", container)
    output(*buildah, "commit", "--rm", container, name)


@pytest.fixture(scope="module")
def container(buildah, tmp_path_factory):
    debian = tmp_path_factory.mktemp("debian") / "root.tar"
    mirrors = output("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)").split()
    mirror = next(uri for uri in mirrors if uri.endswith("/debian/"))
    authorities = "/usr/local/share/ca-certificates"
    hooks = [f'--setup-hook=mkdir -p "$1{authorities}"', f"--setup-hook=sync-in {authorities} {authorities}"]
    output("mmdebstrap", "--variant=apt", "--include=ca-certificates", *hooks, "bookworm", debian, mirror)
    make_base_image(buildah, "docker.io/library/debian:12-slim", debian, "/")
    make_base_image(buildah, "docker.io/mambaorg/micromamba:2", shutil.which("micromamba"), "/bin/micromamba")
    subprocess.run([*buildah, "build", "--pull-never", "--tag=lagwatch", ROOT], timeout=3600, check=True)
    return output(*buildah, "from", "--pull-never", "lagwatch")


def descendants(pid):
    children = [
        child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
    ]
    return [each for child in children for each in (int(child), *descendants(child))]


def test_the_image_serves_lag_as_nobody(buildah, container, kafka, topic, group, start_lagwatch, tmp_path):
    kafka.produce(topic, 50)
    kafka.commit(group, {(topic, 0): 8})
    config = json.loads(output(*buildah, "inspect", container))["OCIv1"]["config"]
    script = tmp_path / "container"
    script.write_text(f'#!/bin/sh\nexec {shlex.join([*buildah, "run", container, "--", *config["Entrypoint"]])} "$@"\n')
    script.chmod(0o755)

    lagwatch = start_lagwatch(kafka, binary=script)
    program = descendants(lagwatch.pid)[-1]
    try:
        lagwatch.wait_for("kafka_consumergroup_lag_sum", 42, consumergroup=group)
        lagwatch.wait_for("lagwatch_rebalance_source", 1, source="log")
        assert "Uid:\t65534\t" in Path(f"/proc/{program}/status").read_text()
        assert lagwatch.complaints() == []
        assert group in output(script, "describe", f"--kafka.server={kafka.bootstrap}")
    finally:
        os.kill(program, signal.SIGTERM)
    assert lagwatch.popen.wait(60) == 0
