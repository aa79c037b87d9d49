"""The HTTP endpoint, its TLS and its passwords. No broker is needed."""

import base64
import contextlib
import gzip
import http.client
import os
import resource
import shutil
import signal
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from rig import Metrics, free_port, run_lagwatch, wait_until
from rig.lagwatch import BINARY, environment
from rig.pki import Certificate, openssl
from rig.web import DIRECT

HEALTH = ["/healthz", "/-/healthy", "/-/ready"]
# The password "open sesame" at bcrypt costs 4 and 10.
QUICK_HASH = "$2y$04$abcdefghijklmnopqrstuu/LVz6MZlItEy42I2juLihZ66HnQx/cy"
SLOW_HASH = "$2y$10$abcdefghijklmnopqrstuu4SuEsu2LsUrAYUpWQHLMMc4GV5pZTxK"


@pytest.fixture
def serve(start_lagwatch):
    return lambda *args: start_lagwatch(f"127.0.0.1:{free_port()}", "--poll.timeout=100ms", *args)


def login(user, password="open sesame"):
    return {"Authorization": "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()}


def test_metrics_come_plain_or_compressed_with_the_exact_type(serve):
    lagwatch = serve("--web.telemetry-path=/kafka/metrics", "--poll.interval=1h")
    wait_until(lambda: lagwatch.get("/-/ready").status == 200, "readiness")
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", lagwatch.port)) as connection:
        for offer, encoding in [("identity", None), ("gzip", "gzip"), ("zstd, gzip", "gzip"), ("gzip;q=0, zstd", None)]:
            for method in ("HEAD", "GET"):
                connection.request(method, "/kafka/metrics", headers={"Accept-Encoding": offer})
                response = connection.getresponse()
                body = response.read()
                assert response.headers.get_all("Content-Type") == ["text/plain; version=0.0.4; charset=utf-8"]
                assert response.headers["Content-Encoding"] == encoding
            assert Metrics((gzip.decompress(body) if encoding else body).decode()).value("lagwatch_up") == 0
    assert [lagwatch.get(path).status for path in [*HEALTH, "/", "/metrics"]] == [200, 200, 200, 200, 404]


def test_password_guards_all_but_the_health_paths(serve, tmp_path):
    users = tmp_path / "users"
    users.write_bytes(f"\ufeffann:{QUICK_HASH}\r\n".encode())
    lagwatch = serve(f"--web.basic-auth-file={users}")
    for path in HEALTH:
        wait_until(lambda path=path: lagwatch.get(path).status == 200, path)
    for path in ("/metrics", "/", "/healthz/../metrics", "/%6detrics", "/nothing"):
        for headers in ({}, login("ann", "guess"), login("bob")):
            response = lagwatch.get(path, headers)
            assert response.status == 401
            assert response.headers["WWW-Authenticate"].startswith("Basic ")
    assert lagwatch.get("/metrics", login("ann")).status == 200

    users.write_text(f"bob:{QUICK_HASH}\n")
    wait_until(lambda: lagwatch.get("/metrics", login("bob")).status == 200, "the new user")
    assert lagwatch.get("/metrics", login("ann")).status == 401


def connect(lagwatch, stack, request=""):
    client = stack.enter_context(socket.create_connection(("127.0.0.1", lagwatch.port), timeout=60))
    client.sendall(request.encode())
    return client


def test_wrong_passwords_keep_out_neither_probes_nor_a_known_scraper(serve, tmp_path):
    (tmp_path / "users").write_text(f"ann:{QUICK_HASH}\nbob:{SLOW_HASH}\n")
    lagwatch = serve(f"--web.basic-auth-file={tmp_path}/users")
    assert lagwatch.get("/metrics", login("ann")).status == 200
    guess = f"GET /metrics HTTP/1.1\r\nAuthorization: {login('bob', 'guess')['Authorization']}\r\n\r\n"
    with contextlib.ExitStack() as stack:
        guessers = [connect(lagwatch, stack, guess) for _ in range(120)]
        # The queue for bcrypt is full.
        assert any(client.recv(12) == b"HTTP/1.1 429" for client in reversed(guessers))
        assert lagwatch.get("/healthz").status == 200
        assert lagwatch.get("/metrics", login("ann")).status == 200


def test_crowd_of_slow_clients_gets_neither_the_probes_place_nor_more_threads(serve):
    lagwatch = serve()
    with contextlib.ExitStack() as stack:
        for _ in range(600):
            connect(lagwatch, stack, "GET /metrics HTTP/1.1\r\nX-Slow: ")
        assert [lagwatch.get(path).status for path in ("/healthz", "/metrics")] == [200, 200]
        assert len(list(Path(f"/proc/{lagwatch.pid}/task").iterdir())) < 300
    assert lagwatch.log.count("too many HTTP connections") == 1


def test_many_scrapers_at_once_all_get_whole_pages(serve):
    lagwatch = serve()
    lagwatch.wait_for("lagwatch_up", 0)
    with ThreadPoolExecutor(50) as pool:
        assert set(pool.map(lambda _: lagwatch.metrics().value("lagwatch_up"), range(200))) == {0}


def test_soft_limit_on_descriptors_is_raised_to_the_hard_one(start_lagwatch, tmp_path):
    launcher = tmp_path / "limited"
    launcher.write_text(f'#!/bin/sh\nulimit -S -n 64\nexec "{BINARY}" "$@"\n')
    launcher.chmod(0o755)
    lagwatch = start_lagwatch(f"127.0.0.1:{free_port()}", "--poll.timeout=100ms", binary=launcher)
    assert lagwatch.metrics().value("process_max_fds") == resource.getrlimit(resource.RLIMIT_NOFILE)[1]


def test_full_standard_error_holds_up_neither_polls_nor_scrapes_nor_the_exit():
    port = free_port()
    command = [BINARY, f"--web.listen-address=127.0.0.1:{port}", f"--kafka.server=127.0.0.1:{free_port()}"]
    command += ["--log.level=debug", "--poll.interval=100ms", "--poll.timeout=100ms"]

    def polls():
        with contextlib.suppress(OSError), DIRECT.open(f"http://127.0.0.1:{port}/metrics", timeout=60) as page:
            return Metrics(page.read().decode()).value("lagwatch_polls_total")
        return 0

    with contextlib.ExitStack() as stack:
        unread, full = os.pipe()
        stack.callback(os.close, unread)
        stack.callback(os.close, full)
        os.set_blocking(full, False)
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(full, bytes(4096))
        os.set_blocking(full, True)
        process = stack.enter_context(subprocess.Popen(command, stderr=full, env=environment()))
        stack.callback(process.kill)
        wait_until(lambda: polls() >= 3, "three polls")
        process.terminate()
        assert process.wait(timeout=60) == 0


class Site:
    """A root, an intermediate that signs the endpoint's certificates, and the files that lagwatch is given."""

    def __init__(self, folder):
        self.folder = folder
        self.root = Certificate(folder, "root", authority=True)
        self.issuer = Certificate(folder, "issuer", self.root, authority=True)
        self.cert, self.key = folder / "tls.crt", folder / "tls.key"
        self.flags = [f"--server.tls.cert-file={self.cert}", f"--server.tls.key-file={self.key}"]
        self.install(self.issue("first"))

    def issue(self, name):
        return Certificate(self.folder, name, self.issuer, names="IP:127.0.0.1")

    def install(self, certificate):
        self.cert.write_text(certificate.cert.read_text() + self.issuer.cert.read_text())
        shutil.copy(certificate.key, self.key)

    def scrape(self, lagwatch, client=None):
        """The name on the certificate that served the page."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self.root.cert)
        if client:
            context.load_cert_chain(client.cert, client.key)
        with contextlib.closing(http.client.HTTPSConnection("127.0.0.1", lagwatch.port, context=context)) as connection:
            connection.request("GET", "/metrics")
            name = connection.sock.getpeercert()["subject"][0][0][1]
            assert b"lagwatch_build_info" in connection.getresponse().read()
            return name


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def test_certificate_is_rotated_unasked_and_never_half(serve, site):
    lagwatch = serve("--server.tls.enabled", *site.flags)
    assert site.scrape(lagwatch) == "first"
    with pytest.raises(OSError, match=r"(?i)reset|closed"):
        lagwatch.get("/metrics")

    second = site.issue("second")
    chain = second.cert.read_text() + site.issuer.cert.read_text()
    for content, complaint in [(chain[:-100], "followed by its chain"), (chain, "key values mismatch")]:
        site.cert.write_text(content)
        wait_until(lambda complaint=complaint: complaint in lagwatch.log, complaint)
        assert site.scrape(lagwatch) == "first"
    site.install(second)
    wait_until(lambda: site.scrape(lagwatch) == "second", "the new certificate")


def test_client_certificate_must_come_from_the_authority_now_named(serve, site, tmp_path):
    old, new = (Certificate(tmp_path, name, authority=True) for name in ("old", "new"))
    ann, bob = Certificate(tmp_path, "ann", old), Certificate(tmp_path, "bob", new)
    # As the prometheus-community chart does it, without --server.tls.enabled.
    lagwatch = serve(*site.flags, f"--server.tls.ca-file={old.cert}", "--server.tls.mutual-auth-enabled=true")

    def admits(client):
        with contextlib.suppress(ssl.SSLError, ConnectionError):
            return site.scrape(lagwatch, client) == "first"
        return False

    expired = Certificate(tmp_path, "expired", old, expired=True)
    assert [admits(client) for client in (ann, bob, expired, None)] == [True, False, False, False]
    shutil.copy(new.cert, old.cert)
    wait_until(lambda: admits(bob), "the new authority")
    assert not admits(ann)


def test_reload_turns_on_passwords_and_tls(serve, site, tmp_path):
    (tmp_path / "users").write_text(f"ann:{QUICK_HASH}\n")
    path = tmp_path / "lagwatch.toml"
    path.write_text("")
    lagwatch = serve(f"--config={path}")

    def reload(text, number):
        path.write_text(text)
        lagwatch.send_signal(signal.SIGHUP)
        wait_until(lambda: f"msg=reloaded reload={number}" in lagwatch.log, "the reload")

    reload('web.basic-auth-file = "users"', 1)
    assert [lagwatch.get("/metrics", headers).status for headers in ({}, login("ann"))] == [401, 200]
    reload('[server.tls]\ncert-file = "tls.crt"\nkey-file = "tls.key"', 2)
    assert site.scrape(lagwatch) == "first"


def test_unusable_key_is_refused_at_start(site, tmp_path):
    openssl("pkey", "-in", site.key, "-aes256", "-passout", "pass:secret", "-out", tmp_path / "encrypted.key")
    openssl("genpkey", "-algorithm", "ed25519", "-out", tmp_path / "other-kind.key")
    for name in ("encrypted.key", "other-kind.key", "root.key", "root.crt", "missing.key"):
        key = f"--server.tls.key-file={tmp_path / name}"
        result = run_lagwatch("check-config", "--kafka.server=127.0.0.1:1", *site.flags, key)
        assert result.returncode == 2
        assert name in result.stderr
