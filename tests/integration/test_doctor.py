"""`lagwatch doctor`, on each fault that it is meant to name."""

import re

import pytest

from rig import Cluster, eventually, free_port, run_lagwatch
from rig.secured import PASSWORD

# Its first label is too long for DNS, so it fails without a question to any name server.
NO_SUCH_HOST = "x" * 64 + ".invalid"


def examine(server, *args, expect, status=1, password=PASSWORD):
    """Each of `expect` is a pattern. On a loaded machine a short time-out can hide the cause, hence the retries."""

    def attempt():
        options = [f"--kafka.server={server}", "--poll.timeout=1s", *args]
        done = run_lagwatch("doctor", *options, env={"SASL_USER_PASSWORD": password})
        said = done.stdout + done.stderr
        assert done.returncode == status, said
        for pattern in expect:
            assert re.search(pattern, done.stdout), said
        return said

    assert "s3cret" not in eventually(attempt)


def login(user):
    return ["--sasl.enabled", "--sasl.mechanism=plain", f"--sasl.username={user}"]


def test_advertised_addresses_that_lead_nowhere():
    kafka = Cluster(listeners={"LOST": "PLAINTEXT", "CLOSED": "PLAINTEXT"})
    closed = f"127.0.0.1:{free_port()}"
    kafka.broker(1).advertised |= {"LOST": f"{NO_SUCH_HOST}:9092", "CLOSED": closed}
    with kafka:
        lost = rf"FAULT  broker 1 advertises {NO_SUCH_HOST}:9092: the name does not resolve.*\n.*advertised.listeners"
        examine(kafka.address("LOST"), expect=[f"ok     {kafka.address('LOST')}", lost, r"\n1 fault\.\n"])
        examine(kafka.address("CLOSED"), expect=[f"FAULT  broker 1 advertises {closed}: no connection"])
        examine(
            f"{closed},{kafka.bootstrap}", expect=[f"FAULT  {closed}: no conn.*\n.*--kafka.server", "ok     broker"]
        )
        examine(kafka.bootstrap, status=0, expect=["0 groups can be seen", "skip   retention", "No faults"])
        assert kafka.topics() == set()


def test_plain_text_sent_to_a_tls_port(secured):
    examine(secured.kafka.address("TLS"), expect=["FAULT .*TLS failed.*\n +fix: .*set --tls.enabled"])


def test_expired_certificate(secured):
    tls = ["--tls.enabled", f"--tls.ca-file={secured.ca.cert}"]
    examine(secured.kafka.address("EXPIRED"), *tls, expect=["FAULT .*TLS failed: .*expired.*\n +fix: "])


def test_wrong_password(secured):
    expect = ["FAULT .*login failed.*\n +fix: check --sasl.username and the password"]
    examine(secured.kafka.address("SASL"), *login("alice"), password="not the s3cret", expect=expect)


def test_each_step_that_passed_is_named(secured):
    args = ["--tls.enabled", f"--tls.ca-file={secured.ca.cert}", *login("alice"), "--group=readable"]
    expect = [f"ok +{who}: name, connection, TLS, login" for who in ("broker 1 .*", "librdkafka, which reads records")]
    examine(secured.kafka.address("SASLTLS"), *args, status=0, expect=expect)


@pytest.mark.parametrize("named", [True, False])
def test_missing_rights_until_each_is_granted(secured, unique, named):
    kafka, user, group = secured.kafka, unique("user"), unique("billing")
    scope = f"--group={group}" if named else f"--group.filter=^{group}$"

    def examine_user(status, *expect):
        args = [*login(user), scope, "--topic.exclude=^readable$"]
        examine(kafka.address("DELEGATED"), *args, password=secured.identity.issue(user), status=status, expect=expect)

    def grant(*rights):
        for right in rights:
            kafka.create_acl(f"User:{user}", *right)

    with kafka.scope():
        topic = kafka.create_topic(unique("orders"))
        kafka.produce(topic, 50)
        kafka.commit(group, {(topic, 0): 8})
        examine_user(1, "FAULT .*Describe.*group", rf"--operation Describe --group '{group if named else r'\*'}'")
        denied = run_lagwatch(
            *("describe", group, f"--kafka.server={kafka.address('DELEGATED')}", "--poll.timeout=30s", *login(user)),
            env={"SASL_USER_PASSWORD": secured.identity.issue(user)},
        )
        assert (denied.returncode, "lagwatch doctor" in denied.stderr) == (1, True), denied
        grant(("describe", "group", group))
        examine_user(1, "FAULT  Describe on topics.*\n.*--operation Describe --topic")
        grant(("describe", "topic", topic))
        examine_user(
            0,
            "note +exact rebalance counts: no Read.*\n.*--operation Read --topic '__consumer_offsets'",
            f"note +retention headroom: no DescribeConfigs on {topic}",
            f"note +telling records .*no Read on {topic}",
        )
        grant(("read", "topic", topic), ("describe_configs", "topic", topic), ("read", "topic", "__consumer_offsets"))
        examine_user(0, r"Optional features\n(  ok .*\n){3}")
