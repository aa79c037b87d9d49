"""Kafka's tool with Strimzi's and Amazon's own login modules, beside lagwatch with the same file."""

import subprocess

import pytest

from rig import client_files
from rig.jars import framework_java
from rig.lagwatch import environment
from rig.secured import java_client_options


@pytest.mark.parametrize("make", client_files.VENDORS, ids=lambda make: make.__name__)
def test_file_that_logs_kafkas_tool_in_logs_lagwatch_in_as_the_same_user(secured, connect, tmp_path, make):
    file = make(secured, tmp_path)
    path = file.prepare(secured, tmp_path)
    with secured.offsets_topic_open_to_all():
        file.assert_logged_in(secured, connect(file.listener, f"--kafka.properties-file={path}", env=file.env))
    by_lagwatch = secured.identity.forms.pop(file.user, {})

    # With their hosts file, no name but this machine's resolves.
    options = java_client_options(secured.directory, secured.kdc, secured.identity)
    arguments = ["--bootstrap-server", secured.kafka.address(file.listener), "--command-config", path, "--list"]
    command = [*framework_java("logins", options, "ConsumerGroups"), *arguments]
    direct = {name: value for name, value in environment(file.env).items() if not name.lower().endswith("_proxy")}
    tool = subprocess.run(command, env=direct, capture_output=True, text=True, timeout=120, check=False)
    assert file.group in tool.stdout.split(), tool.stdout + tool.stderr
    assert secured.identity.forms.get(file.user, {}) == by_lagwatch
