"""Starting, checking and stopping the program. No broker is needed."""

import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from rig import Process, free_port, run_lagwatch, wait_until, web
from rig.lagwatch import BINARY, environment
from rig.pki import Certificate
from rig.processes import ROOT

EXAMPLES = sorted((ROOT / "config").glob("*.toml"))


@pytest.fixture
def nobody():
    """An address at which nothing listens."""
    return f"127.0.0.1:{free_port()}"


def test_help_and_version_need_no_environment():
    for flag, start in [("--help", "Exports Kafka"), ("--version", "lagwatch 0.")]:
        result = subprocess.run([BINARY, flag], env={}, capture_output=True, text=True, check=True)
        assert result.stdout.startswith(start)


@pytest.mark.parametrize("command", [[], ["check-config"]], ids=["serve", "check-config"])
def test_bad_configuration_is_status_2_with_the_place_and_the_fix(command, nobody, tmp_path):
    path = tmp_path / "lagwatch.toml"
    path.write_text('[poll]\n\nstale_after = "1m"\n')
    for args, env, expected in [
        ([f"--config={path}"], {}, f"{path}:3: poll.stale_after: unknown key; did you mean poll.stale-after?"),
        ([], {"LAGWATCH_CONFIG": str(tmp_path)}, f"{path}:3: poll.stale_after"),
        ([], {"LAGWATCH_LOG_LEVL": "warn"}, "did you mean LAGWATCH_LOG_LEVEL?"),
        (["--group.filter=\x1b[2J("], {}, r"\x1b[2J("),
        (["--tls.enabled", f"--tls.ca-file={tmp_path}/ca.pem"], {}, f"{tmp_path}/ca.pem"),
        ([f"--web.basic-auth-file={path}"], {}, f"{path}:1: not USER:BCRYPT-HASH"),
    ]:
        result = run_lagwatch(*command, f"--kafka.server={nobody}", "--web.listen-address=127.0.0.1:0", *args, env=env)
        assert (result.returncode, result.stdout) == (2, "")
        assert expected in result.stderr
        assert result.stderr.count("\n") == 1


def test_check_config_lists_sources_hides_secrets_and_connects_to_nothing(tmp_path):
    path = tmp_path / "lagwatch.toml"
    path.write_text('[sasl]\nenabled = true\nmechanism = "plain"\nusername = "me"\npassword = "hunter2"\n')
    with socket.create_server(("127.0.0.1", 0)) as broker:
        server = f"--kafka.server=127.0.0.1:{broker.getsockname()[1]}"
        result = run_lagwatch("check-config", server, f"--config={path}", env={"LAGWATCH_POLL_INTERVAL": "1m"})
        broker.setblocking(False)
        with pytest.raises(BlockingIOError):
            broker.accept()
    assert result.returncode == 0, result.stderr
    assert f"{path}:5: sasl.password = (hidden)\n" in result.stdout
    assert "LAGWATCH_POLL_INTERVAL = 1m\n" in result.stdout
    assert "hunter2" not in result.stdout + result.stderr


@pytest.mark.parametrize("first", ["--group.filter=^a", "--sasl.enabled=true", "--unknown", "describe"])
def test_password_inside_another_argument_is_refused_and_not_shown(first, nobody):
    result = run_lagwatch("check-config", f"--kafka.server={nobody}", f"{first} --sasl.password=hunter2")
    assert result.returncode == 2
    assert "inside another argument" in result.stderr
    assert "hunter2" not in result.stdout + result.stderr


def test_check_config_looks_at_the_whole_login(nobody, tmp_path):
    def check(*flags):
        return run_lagwatch("check-config", f"--kafka.server={nobody}", *flags)

    oauth = ["--sasl.enabled", "--sasl.mechanism=oauthbearer", "--sasl.username=me", "--sasl.password=p"]
    oauth.append(f"--sasl.oauthbearer-token-url=https://{nobody}/")
    assert check(*oauth).returncode == 0
    assert "https.ca.location" in check(*oauth, f"--kafka.property=https.ca.location={tmp_path}/none").stderr
    assert "note: --sasl.password has no effect" in check("--sasl.password=p").stdout
    assert "note: " in check("--tls.enabled", "--tls.insecure-skip-tls-verify").stdout

    file = tmp_path / "client.properties"
    file.write_text(
        "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\n"
        'sasl.jaas.config=a.PlainLoginModule required \\\n  username="a"\\\n  password="b";\n'
    )
    assert check(f"--kafka.properties-file={file}").returncode == 0


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_example_is_valid(example):
    result = run_lagwatch("check-config", f"--config={example}")
    assert result.returncode == 0, result.stderr
    assert "warning" not in result.stdout


def test_options_that_the_example_has_commented_out_are_valid_too(tmp_path):
    text, count = re.subn(r"(?m)^# (\[\w+]$|[\w-]+ = )", r"\1", (ROOT / "config" / "lagwatch.toml").read_text())
    assert count > 5
    (tmp_path / "lagwatch.toml").write_text(text)
    Certificate(tmp_path, "ca", authority=True).cert.rename(tmp_path / "ca.pem")
    (tmp_path / "client.properties").write_text("client.id=example\n")
    (tmp_path / "password").write_text("secret\n")
    (tmp_path / "users").write_text("ann:$2y$04$" + "a" * 53)
    result = run_lagwatch("check-config", f"--config={tmp_path}/lagwatch.toml")
    assert result.returncode == 0, result.stderr


def test_toml_in_the_reference_page_is_valid(tmp_path):
    blocks = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs" / "configuration.md").read_text())
    (tmp_path / "page.toml").write_text("".join(blocks))
    assert run_lagwatch("check-config", f"--config={tmp_path}/page.toml").stdout.endswith("valid: 2 clusters.\n")


@pytest.fixture(scope="module")
def mounted(tmp_path_factory):
    """A folder with the files that Strimzi and the chart mount."""
    folder = tmp_path_factory.mktemp("mounted")
    Certificate(folder, "tls", Certificate(folder, "ca", authority=True))
    (folder / "kerberos.conf").write_text("[libdefaults]\n")
    (folder / "kerberos.keytab").write_bytes(b"\x05\x02")
    return folder


CLIENT_TLS = "--tls.enabled --tls.ca-file={dir}/ca.crt --tls.cert-file={dir}/tls.crt --tls.key-file={dir}/tls.key"
CHART = "--verbosity=0 --log.enable-sarama --kafka.server={kafka} --kafka.server={kafka} --kafka.version=2.0.0"
LAUNCHERS = {
    "strimzi": "--group.filter=.* --topic.filter=.* --group.exclude=^$ --topic.exclude=^__ "
    f"{CLIENT_TLS} --kafka.server={{kafka}} --log.enable-sarama --web.listen-address=:9404 --offset.show-all "
    "--verbosity=1 --kafka.version=4.1.0",
    "chart": "--verbosity=0 --kafka.server={kafka}",
    "chart-scram": f"{CHART} --kafka.labels=env=prod,dc=a {CLIENT_TLS} --tls.server-name=kafka --sasl.enabled "
    "--sasl.username=me --sasl.password=secret --sasl.mechanism=scram-sha512",
    "chart-kerberos": f"{CHART} --tls.enabled --tls.insecure-skip-tls-verify --sasl.enabled --sasl.service-name=kafka "
    "--sasl.kerberos-config-path={dir}/kerberos.conf --sasl.realm=EXAMPLE.COM --sasl.username=me "
    "--sasl.keytab-path={dir}/kerberos.keytab --sasl.kerberos-auth-type=keytabAuth",
    "chart-aws": f"{CHART} --tls.enabled --sasl.enabled --sasl.mechanism=awsiam --sasl.aws-region=eu-west-1",
    "chart-https": f"{CHART} --server.tls.ca-file={{dir}}/ca.crt --server.tls.cert-file={{dir}}/tls.crt "
    "--server.tls.key-file={dir}/tls.key --server.tls.mutual-auth-enabled=false",
    "every-default": "--kafka.server={kafka} --web.listen-address=:9308 --web.telemetry-path=/metrics "
    "--topic.filter=.* --topic.exclude=^$ --group.filter=.* --group.exclude=^$ --no-log.enable-sarama "
    "--no-sasl.enabled --sasl.handshake --sasl.username= --sasl.password= --sasl.aws-region= --sasl.mechanism= "
    "--sasl.service-name= --sasl.kerberos-config-path= --sasl.realm= --sasl.kerberos-auth-type= --sasl.keytab-path= "
    "--no-sasl.disable-PA-FX-FAST --sasl.oauthbearer-token-url= --sasl.oauthbearer-scopes= --no-tls.enabled "
    "--tls.server-name= --tls.ca-file= --tls.cert-file= --tls.key-file= --no-tls.insecure-skip-tls-verify "
    "--no-server.tls.enabled --no-server.tls.mutual-auth-enabled --server.tls.ca-file= --server.tls.cert-file= "
    "--server.tls.key-file= --kafka.version=2.0.0 --no-use.consumelag.zookeeper --zookeeper.server=localhost:2181 "
    "--kafka.labels= --refresh.metadata=30s --offset.show-all --no-concurrent.enable --topic.workers=100 "
    "--group.workers=100 --group.metrics.timeout=5m --no-kafka.allow-auto-topic-creation --verbosity=0 "
    "--log.level=info --log.format=logfmt",
}


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_command_line_written_for_kafka_exporter_is_accepted(launcher, mounted, nobody):
    result = run_lagwatch("check-config", *LAUNCHERS[launcher].format(dir=mounted, kafka=nobody).split())
    assert result.returncode == 0, result.stderr
    assert "warning" not in result.stdout


def test_strimzis_command_line_serves_in_a_pod_while_kafka_is_down(start_lagwatch, mounted, nobody):
    args = LAUNCHERS["strimzi"].replace("--web.listen-address=:9404", "").format(dir=mounted, kafka=nobody).split()
    service = {"LAGWATCH_SERVICE_HOST": "10.0.0.1", "LAGWATCH_PORT": "tcp://10.0.0.1:9404"}
    lagwatch = start_lagwatch(None, *args, "--topic.workers=5", "--poll.timeout=200ms", env=service)
    lagwatch.wait_for("lagwatch_up", 0)
    assert lagwatch.get("/healthz").body == b"ok"
    [line] = [line for line in lagwatch.log.splitlines() if "no effect" in line]
    assert "--kafka.version --topic.workers" in line


def test_secrets_leave_the_process_list_and_stay_out_of_the_log(start_lagwatch, nobody):
    lagwatch = start_lagwatch(
        nobody,
        *("--sasl.enabled", "--sasl.mechanism=plain", "--sasl.username=me", "--sasl.password", "hunter2"),
        *("--tls.enabled", "--kafka.property=ssl.key.password=hunter2", "--log.level=debug", "--log.enable-sarama"),
        "--poll.timeout=200ms",
    )
    page = lagwatch.wait_polls(1)
    shown = Path(f"/proc/{lagwatch.pid}/cmdline").read_text()
    assert "--sasl.username=me" in shown
    assert "hunter2" not in shown + lagwatch.log + page.text


def test_port_0_is_logged_and_every_line_is_json(nobody, tmp_path):
    args = [f"--kafka.server={nobody}", "--web.listen-address=127.0.0.1:0", "--log.format=json", '--cluster.name=a"\nb']
    with Process([BINARY, *args], tmp_path / "log", env=environment()) as process:
        url = wait_until(lambda: re.search(r'"url":"(.*?)"', process.log), "the address")[1]
        assert web.get(url).status == 200
        assert process.stop() == 0
    lines = [json.loads(line) for line in process.log.splitlines()]
    assert all({"time", "level", "msg"} <= line.keys() for line in lines)
    assert {line["cluster"] for line in lines if "cluster" in line} == {'a"\nb'}


def test_port_in_use_is_status_1(start_lagwatch, nobody):
    address = f"127.0.0.1:{start_lagwatch(nobody).port}"
    result = run_lagwatch(f"--kafka.server={nobody}", f"--web.listen-address={address}")
    assert result.returncode == 1
    assert f"cannot listen on {address}: the port is in use" in result.stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=lambda number: number.name)
def test_signal_does_not_wait_for_a_silent_broker(start_lagwatch, number):
    with socket.create_server(("127.0.0.1", 0)) as broker:
        lagwatch = start_lagwatch(f"127.0.0.1:{broker.getsockname()[1]}", "--poll.timeout=5m", interval="10m")
        broker.settimeout(60)
        with broker.accept()[0], socket.create_connection(("127.0.0.1", lagwatch.port)):
            assert [lagwatch.get(path).status for path in ("/-/ready", "/healthz", "/metrics")] == [503, 200, 200]
            lagwatch.send_signal(number)
            assert lagwatch.popen.wait(timeout=20) == 0


def test_signal_does_not_wait_for_a_file_that_never_arrives(tmp_path):
    os.mkfifo(tmp_path / "hung.toml")
    command = [BINARY, f"--config={tmp_path}/hung.toml"]
    # Opening returns once lagwatch is reading.
    with Process(command, tmp_path / "log", env=environment()) as process, (tmp_path / "hung.toml").open("w"):
        assert process.stop(timeout=20) == 0


def test_log_reader_that_has_gone_does_not_stop_it(nobody):
    command = [BINARY, f"--kafka.server={nobody}", "--web.listen-address=127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, env=environment()) as process:
        try:
            assert any(b"msg=listening" in line for line in process.stderr)
            process.stderr.close()
            process.terminate()  # Which it logs.
            assert process.wait(timeout=20) == 0
        finally:
            process.kill()
