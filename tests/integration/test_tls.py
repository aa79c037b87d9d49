"""TLS and mutual TLS against a real broker."""

import contextlib
import select
import socket
import socketserver
import threading

import pytest

from rig import run_lagwatch
from rig.pki import Certificate, keytool, openssl
from rig.secured import SERVER_NAME


@pytest.fixture(autouse=True, scope="module")
def librdkafka_may_read(secured):
    with secured.offsets_topic_open_to_all():
        yield


def test_private_ca_is_not_trusted_by_default(secured, connect):
    secured.assert_refused(connect("TLS", "--tls.enabled"), "certificate is refused", "--tls.ca-file")


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "SSL_CERT_DIR"])
def test_openssl_variables_name_the_trust_store(secured, connect, tmp_path, variable):
    (tmp_path / "ca.pem").write_text(secured.ca.cert.read_text())
    openssl("rehash", tmp_path)
    place = {"SSL_CERT_FILE": f"{tmp_path}/ca.pem", "SSL_CERT_DIR": f"{tmp_path}/absent:{tmp_path}"}[variable]
    secured.assert_both_kinds_read(connect("TLS", "--tls.enabled", env={variable: place}))


def test_ca_file_replaces_the_systems_trust(secured, connect, tmp_path):
    stranger = Certificate(tmp_path, "stranger", authority=True)
    lagwatch = connect(
        "TLS", "--tls.enabled", f"--tls.ca-file={stranger.cert}", env={"SSL_CERT_FILE": str(secured.ca.cert)}
    )
    secured.assert_refused(lagwatch, "certificate is refused")


@pytest.mark.parametrize(
    ("listener", "name", "cause"),
    [
        ("NAMED", "", "IP address mismatch"),
        ("NAMED", "other.lagwatch.test", "hostname mismatch"),
        ("TLS", SERVER_NAME, "hostname mismatch"),
        ("EXPIRED", "", "has expired"),
        ("EXPIRED", "127.0.0.1", "has expired"),
    ],
)
def test_bad_certificate_is_refused_with_its_cause(secured, connect, listener, name, cause):
    named = [f"--tls.server-name={name}"] if name else []
    secured.assert_refused(connect(listener, "--tls.enabled", f"--tls.ca-file={secured.ca.cert}", *named), cause)


@pytest.mark.parametrize("trusted", ["ca", "intermediate"])
def test_server_name_stands_in_for_the_address(secured, connect, trusted):
    ca_file = getattr(secured, trusted).cert
    secured.assert_both_kinds_read(
        connect("NAMED", "--tls.enabled", f"--tls.ca-file={ca_file}", f"--tls.server-name={SERVER_NAME}")
    )


def test_right_name_does_not_excuse_the_wrong_issuer(secured, connect, tmp_path):
    namesake = Certificate(tmp_path, "intermediate", secured.ca, authority=True)
    lagwatch = connect("NAMED", "--tls.enabled", f"--tls.ca-file={namesake.cert}", f"--tls.server-name={SERVER_NAME}")
    secured.assert_refused(lagwatch, "signature failure")


def test_trusted_intermediate_does_not_excuse_the_wrong_name(secured, connect):
    secured.assert_refused(connect("NAMED", "--tls.enabled", f"--tls.ca-file={secured.intermediate.cert}"), "mismatch")


def test_trusting_a_brokers_own_certificate_trusts_nothing_else(secured, connect):
    def connect_trusting(name, listener, *flags):
        return connect(listener, "--tls.enabled", f"--tls.ca-file={secured.directory}/{name}.crt", *flags)

    by_name = f"--tls.server-name={SERVER_NAME}"
    secured.assert_both_kinds_read(connect_trusting("named", "NAMED", by_name))
    secured.assert_refused(connect_trusting("broker", "NAMED", by_name), "not trusted")
    secured.assert_refused(connect_trusting("named", "TLS"), "not trusted")
    secured.assert_refused(connect_trusting("named", "NAMED"), "mismatch")
    secured.assert_refused(connect_trusting("expired", "EXPIRED"), "has expired")


def test_certificate_is_refused_once_it_is_revoked(secured, connect, tmp_path):
    def connect_knowing(name, revoked):
        crl = secured.ca.revocation_list(tmp_path / name, revoked)
        flags = [f"--tls.ca-file={secured.ca.cert}", f"--kafka.property=ssl.crl.location={crl}", "--log.enable-sarama"]
        return connect("TLS", "--tls.enabled", *flags)

    lagwatch = connect_knowing("others.crl", Certificate(tmp_path, "other", secured.ca))
    secured.assert_both_kinds_read(lagwatch)
    # librdkafka never meets a broker that lagwatch's own connections refuse.
    assert any("msg=librdkafka" in line and "others.crl" in line for line in lagwatch.log.splitlines())
    secured.assert_refused(connect_knowing("brokers.crl", secured.broker), "certificate revoked", "a new one")


def test_cipher_suites_limit_tls_1_2(secured, connect):
    def connect_with(suite):
        flags = [f"--tls.ca-file={secured.ca.cert}", f"--kafka.property=ssl.cipher.suites={suite}"]
        return connect("ONECIPHER", "--tls.enabled", *flags)

    secured.assert_both_kinds_read(connect_with("ECDHE-ECDSA-AES128-GCM-SHA256"))
    secured.assert_refused(connect_with("ECDHE-ECDSA-AES256-GCM-SHA384"), "handshake")


def test_skipping_verification_accepts_anything_and_says_so(secured, connect):
    lagwatch = connect("EXPIRED", "--tls.enabled", "--tls.insecure-skip-tls-verify")
    secured.assert_both_kinds_read(lagwatch)
    assert sum("--tls.insecure-skip-tls-verify" in line for line in lagwatch.complaints()) == 1


def test_plain_text_to_a_tls_port_is_named(secured, connect):
    secured.assert_refused(connect("TLS"), "expects TLS", "--tls.enabled")


def test_tls_to_a_plain_text_port_is_named(secured, connect):
    secured.assert_refused(connect("PLAINTEXT", "--tls.enabled"), "not to use TLS")


def test_missing_client_certificate_is_named(secured, connect):
    secured.assert_refused(connect("MUTUAL", "--tls.enabled", f"--tls.ca-file={secured.ca.cert}"), "--tls.cert-file")


def test_flags_as_strimzi_passes_them(secured, connect, tmp_path):
    client = Certificate(tmp_path, "kafka-exporter", secured.ca)
    joined = tmp_path / "ca.crt"
    joined.write_text(Certificate(tmp_path, "former", authority=True).cert.read_text() + secured.ca.cert.read_text())
    lagwatch = connect(
        "MUTUAL",
        *("--group.filter=.*", "--topic.filter=.*", "--kafka.version=4.0.0", "--verbosity=2", "--offset.show-all"),
        *("--tls.enabled", f"--tls.ca-file={joined}", f"--tls.cert-file={client.cert}", f"--tls.key-file={client.key}"),
        "--log.enable-sarama",
    )
    secured.assert_both_kinds_read(lagwatch)
    assert lagwatch.get("/healthz").status == 200
    assert client.key.read_text().splitlines()[1] not in lagwatch.log


def test_jceks_key_is_refused_with_a_command_that_makes_it_work(secured, connect, tmp_path):
    keystore = Certificate(tmp_path, "java", secured.ca).java_key_store("s3cret", "s3cret", kind="JCEKS")
    properties = tmp_path / "client.properties"
    properties.write_text(f"""
        security.protocol=SSL
        ssl.truststore.location={secured.ca.cert}
        ssl.keystore.location={keystore}
        ssl.keystore.password=s3cret
    """)
    flag = f"--kafka.properties-file={properties}"

    refusal = run_lagwatch("check-config", "--kafka.server=127.0.0.1:1", flag)
    assert refusal.returncode == 2
    assert "s3cret" not in refusal.stdout + refusal.stderr
    advice = refusal.stderr.partition("by: keytool")[2].splitlines()[0].split()
    paths = {"OLD": keystore, "NEW": f"{keystore}.p12"}
    keytool(*(paths.get(word, word) for word in advice), "-srcstorepass", "s3cret", "-deststorepass", "s3cret")

    properties.write_text(properties.read_text().replace(".jceks", ".jceks.p12"))
    secured.assert_both_kinds_read(connect("MUTUAL", flag))


def test_tls_1_3_alone_does_not_settle_for_1_2(secured, connect, tmp_path):
    properties = tmp_path / "client.properties"
    properties.write_text("security.protocol=SSL\nssl.enabled.protocols=TLSv1.3\n")
    flags = [f"--kafka.properties-file={properties}", f"--tls.ca-file={secured.ca.cert}"]
    secured.assert_refused(connect("ONECIPHER", *flags), "handshake failure", "ssl.enabled.protocols")


def test_canonical_name_of_a_bootstrap_server_is_the_one_checked(secured, connect, tmp_path):
    properties = tmp_path / "client.properties"
    properties.write_text("security.protocol=SSL\nclient.dns.lookup=resolve_canonical_bootstrap_servers_only\n")
    # 127.0.0.1 is called localhost, and the certificate holds only the address.
    lagwatch = connect("TLS", f"--kafka.properties-file={properties}", f"--tls.ca-file={secured.ca.cert}")
    secured.assert_refused(lagwatch, "hostname mismatch")


class Forwarder(socketserver.BaseRequestHandler):
    """From [::1] to the same port of 127.0.0.1, as the rig's brokers have only IPv4."""

    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.server_address[1])) as broker:
            other = {broker: self.request, self.request: broker}
            with contextlib.suppress(OSError):
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)


class Ipv6Server(socketserver.ThreadingTCPServer):
    address_family = socket.AF_INET6
    daemon_threads = True


def test_ipv6_address_in_brackets_is_checked_against_the_certificate(secured, start_lagwatch):
    port = secured.kafka.broker(1).ports["IPV6"]
    try:
        server = Ipv6Server(("::1", port), Forwarder)
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            lagwatch = start_lagwatch(f"[::1]:{port}", "--tls.enabled", f"--tls.ca-file={secured.ca.cert}")
            secured.assert_both_kinds_read(lagwatch)
        finally:
            server.shutdown()


def test_kafka_exporters_idle_login_and_absent_pair_only_get_warnings(secured, connect):
    folder = secured.ca.cert.parent
    lagwatch = connect(
        "TLS",
        *("--tls.enabled", f"--tls.ca-file={secured.ca.cert}", "--sasl.username=alice", "--sasl.password=s3cret"),
        *(f"--tls.cert-file={folder}/user.crt", f"--tls.key-file={folder}/user.key"),
    )
    secured.assert_both_kinds_read(lagwatch)
    for flag in ("--sasl.username", "--sasl.password", "--tls.cert-file"):
        assert any(flag in line for line in lagwatch.complaints())


def test_java_file_can_switch_off_the_name_check_alone(secured, connect, tmp_path):
    properties = tmp_path / "client.properties"
    properties.write_text(f"""
        security.protocol=SSL
        ssl.truststore.type=PEM
        ssl.truststore.certificates={secured.ca.cert.read_text().replace("\n", " \\\n")}
        ssl.endpoint.identification.algorithm=
    """)
    secured.assert_both_kinds_read(connect("NAMED", f"--kafka.properties-file={properties}"))
    secured.assert_refused(connect("EXPIRED", f"--kafka.properties-file={properties}"), "has expired")
