"""Secrets change under a running lagwatch, slowly and by halves: no restart, no gap, no lost counter."""

import contextlib

import pytest

from rig import wait_until
from rig.pki import Certificate


@pytest.fixture(autouse=True, scope="module")
def librdkafka_may_read(secured):
    with secured.offsets_topic_open_to_all():
        yield


@pytest.fixture
def undisturbed(secured, unique):
    """Counts a rewind, then holds every page of the block to that count and to fresh lag."""

    @contextlib.contextmanager
    def watch(lagwatch):
        kafka, group = secured.kafka, unique("rewound")
        secured.allow_group("*", group)
        lagwatch.wait_for("kafka_consumergroup_lag_sum", 1, consumergroup=group)
        kafka.commit(group, {("readable", 0): 40})
        lagwatch.wait_for("kafka_consumergroup_rewinds_total", 1, consumergroup=group)

        def check(page):
            assert page.value("lagwatch_up") == 1
            assert page.group(group).value("rewinds_total") == 1
            assert page.group(group).value("lag_sum") == 10
            assert "unknown" not in page.group(group).flags("readable")

        try:
            with lagwatch.watching(check):
                yield
                lagwatch.wait_polls()
            secured.assert_both_kinds_read(lagwatch)
        finally:
            kafka.delete_groups(group)
        assert "s3cret" not in lagwatch.log

    return watch


def wait_for_complaint(lagwatch, words):
    wait_until(lambda: any(words in line for line in lagwatch.complaints()), f"a warning with {words!r}")
    lagwatch.wait_polls()


def test_client_certificate(secured, connect, undisturbed, tmp_path):
    live, renewed = Certificate(tmp_path, "live", secured.ca), Certificate(tmp_path, "renewed", secured.ca)
    secured.allow_group("CN=renewed", "only-renewed")
    lagwatch = connect(
        "MUTUAL",
        *("--tls.enabled", f"--tls.ca-file={secured.ca.cert}"),
        *(f"--tls.cert-file={live.cert}", f"--tls.key-file={live.key}"),
    )
    with undisturbed(lagwatch):
        live.cert.write_text(renewed.cert.read_text()[:200])
        wait_for_complaint(lagwatch, "cut short")
        live.cert.write_text(renewed.cert.read_text())
        wait_for_complaint(lagwatch, "does not match")
        assert not lagwatch.metrics().group("only-renewed").samples
        live.key.write_text(renewed.key.read_text())
        lagwatch.wait_for("kafka_consumergroup_lag_sum", 1, consumergroup="only-renewed")


def retire(identity, lagwatch, old, new):
    """Waits until every login uses the new secret, then withdraws the old one."""

    def only_new_is_used():
        before = identity.logins.copy()
        lagwatch.wait_polls(4)
        return identity.logins[old] == before[old] and identity.logins[new] > before[new]

    wait_until(only_new_is_used, "the new secret to replace the old")
    del identity.valid[old]
    lagwatch.wait_polls(3)


def test_password_file(secured, connect, undisturbed, tmp_path):
    identity, file = secured.identity, tmp_path / "password"
    old, new = identity.issue("rotating"), identity.issue("rotating")
    file.write_text(old + "\n")
    login = ["--sasl.enabled", "--sasl.mechanism=plain", "--sasl.username=rotating"]
    lagwatch = connect("RELOGIN", *login, f"--sasl.password-file={file}")
    with undisturbed(lagwatch):
        file.write_text("")
        wait_for_complaint(lagwatch, "is empty")
        # Well-formed, so only the broker can tell that it is wrong.
        file.write_text(new[:10])
        wait_for_complaint(lagwatch, "Invalid username or password")
        file.write_text(new + "\r\n")
        retire(identity, lagwatch, old, new)


def test_token_file_needs_no_new_connection(secured, connect, undisturbed, tmp_path):
    identity, file, staged = secured.identity, tmp_path / "token", tmp_path / "staged"
    old, new = identity.issue("rotating"), identity.issue("rotating")
    file.write_text(old)
    login = ["--sasl.enabled", "--sasl.mechanism=oauthbearer"]
    lagwatch = connect("RELOGIN", *login, f"--sasl.oauthbearer-token-file={file}")
    with undisturbed(lagwatch):
        staged.write_text(new + "\n")
        staged.rename(file)
        retire(identity, lagwatch, old, new)
        file.write_text("")
        wait_for_complaint(lagwatch, "no SASL token")
    assert "new settings" not in lagwatch.log


def test_keytab(secured, connect, undisturbed):
    keytab, renewed = secured.kdc.add_keytab("retiring"), secured.kdc.add_keytab("successor").read_bytes()
    secured.allow_group("successor", "only-successor")
    lagwatch = connect(
        "SASL", "--sasl.enabled", f"--sasl.kerberos-config-path={secured.kdc.config}", f"--sasl.keytab-path={keytab}"
    )
    with undisturbed(lagwatch):
        keytab.write_bytes(renewed[:20])
        wait_for_complaint(lagwatch, "no Kerberos ticket")
        keytab.write_bytes(renewed)
        lagwatch.wait_for("kafka_consumergroup_lag_sum", 1, consumergroup="only-successor")
