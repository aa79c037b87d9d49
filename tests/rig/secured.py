"""One broker with the authorizer on and a listener for each way to log in."""

import contextlib
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rig.admin import Settings
from rig.cluster import Cluster
from rig.identity import IdentityProvider
from rig.kdc import REALM, Kdc
from rig.lagwatch import Lagwatch
from rig.pki import Certificate

# The user alice's, for PLAIN and SCRAM. Every secret in these tests holds "s3cret".
PASSWORD = "s3cret pä=ss,w#rd"
ODD_USER = "cn=bob,ou=pay"  # SCRAM must escape both signs. It has the same password, for SCRAM-SHA-256.
SERVER_NAME = "kafka.lagwatch.test"
JAVA_MAY_READ = ("token", "assertion", "assertion.key", "template.json")

_LISTENERS = {
    "TLS": "SSL",
    "MUTUAL": "SSL",
    "NAMED": "SSL",  # Its certificate holds only SERVER_NAME, and comes from an intermediate CA.
    "EXPIRED": "SSL",
    "ONECIPHER": "SSL",  # TLS 1.2 with AES-128 alone.
    "IPV6": "SSL",  # It advertises [::1], with the port that it has on 127.0.0.1.
    "SASL": "SASL_PLAINTEXT",
    "SASLTLS": "SASL_SSL",
    "DELEGATED": "SASL_PLAINTEXT",  # The identity provider judges PLAIN too.
    "RELOGIN": "SASL_PLAINTEXT",  # The same, and sessions last a second.
    "UNSIGNED": "SASL_PLAINTEXT",  # Kafka's own validator of development tokens judges OAUTHBEARER.
}
_MODULES = "org.apache.kafka.common.security"


@dataclass
class Secured:
    """The group `readable` has a lag of 42 on the topic `readable`, which every user may describe."""

    kafka: Cluster
    ca: Certificate
    intermediate: Certificate
    broker: Certificate
    kdc: Kdc
    identity: IdentityProvider
    directory: Path  # Java reads jaas.conf here, and only those token files that are in JAVA_MAY_READ.

    def assert_reads(self, lagwatch: Lagwatch) -> None:
        __tracebackhide__ = True
        lagwatch.wait_for("kafka_consumergroup_lag_sum", 42, consumergroup="readable")
        assert "s3cret" not in lagwatch.log

    @contextlib.contextmanager
    def offsets_topic_open_to_all(self) -> Iterator[None]:
        acl = self.kafka.create_acl("User:*", "read", "topic", "__consumer_offsets")
        try:
            yield
        finally:
            self.kafka.delete_acl(acl)

    def assert_both_kinds_read(self, lagwatch: Lagwatch) -> None:
        """Lag comes over lagwatch's own connections, and __consumer_offsets over librdkafka's."""
        __tracebackhide__ = True
        lagwatch.wait_for("lagwatch_rebalance_source", 1, source="log")
        self.assert_reads(lagwatch)

    def assert_refused(self, lagwatch: Lagwatch, *words: str) -> None:
        """One warning or error holds all the words, and nothing was read."""
        __tracebackhide__ = True
        page = lagwatch.eventually(
            lambda page: (
                page.value("lagwatch_up") == 0
                and any(all(word in line for word in words) for line in lagwatch.complaints())
            )
        )
        assert not page.select("kafka_consumergroup_lag_sum")
        assert "s3cret" not in lagwatch.log + page.text

    def allow_group(self, user: str, group: str) -> None:
        """Makes a group with a lag of 1 that only `user` can see, to tell who is logged in."""
        self.kafka.commit(group, {("readable", 0): 49})
        self.kafka.create_acl(f"User:{user}", "describe", "group", group)


@contextlib.contextmanager
def secured_cluster(directory: Path) -> Iterator[Secured]:
    ca = Certificate(directory, "ca", authority=True)
    intermediate = Certificate(directory, "intermediate", ca, authority=True)
    broker = Certificate(directory, "broker", ca, names="IP:127.0.0.1,IP:::1")
    named = Certificate(directory, "named", intermediate, names=f"DNS:{SERVER_NAME}")
    expired = Certificate(directory, "expired", ca, names="IP:127.0.0.1", expired=True)
    with Kdc(directory) as kdc, IdentityProvider(broker, ca) as identity:
        properties = {
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "delegation.token.secret.key": "for-tests",
            "connection.failed.authentication.delay.ms": 0,
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": broker.keystore(),
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": ca.cert,
            "listener.name.mutual.ssl.client.auth": "required",
            "listener.name.named.ssl.keystore.location": named.keystore(intermediate),
            "listener.name.expired.ssl.keystore.location": expired.keystore(),
            "listener.name.onecipher.ssl.enabled.protocols": "TLSv1.2",
            "listener.name.onecipher.ssl.cipher.suites": "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
            "listener.name.relogin.connections.max.reauth.ms": 1000,
            "listener.name.delegated.plain.sasl.server.callback.handler.class": "rig.RemoteValidator",
            "listener.name.relogin.plain.sasl.server.callback.handler.class": "rig.RemoteValidator",
            **_sasl_settings(kdc.add_keytab("kafka/127.0.0.1")),
        }
        options = [f"-Djava.security.krb5.conf={kdc.config}", f"-Drig.judge={identity.url}/judge"]
        clients = java_client_options(directory, kdc, identity)
        kafka = Cluster(properties=properties, listeners=_LISTENERS, jvm_options=options, driver_jvm_options=clients)
        kafka.broker(1).advertised["IPV6"] = f"[::1]:{kafka.broker(1).ports['IPV6']}"
        with kafka:
            for mechanism in ("SCRAM-SHA-256", "SCRAM-SHA-512"):
                kafka.set_scram_password("alice", PASSWORD, mechanism)
            kafka.set_scram_password(ODD_USER, PASSWORD)
            for kind in ("topic", "group"):
                kafka.create_acl("User:*", "describe", kind, "readable")
            kafka.produce(kafka.create_topic("readable"), 50)
            kafka.commit("readable", {("readable", 0): 8})
            yield Secured(kafka, ca, intermediate, broker, kdc, identity, directory)


def java_client_options(directory: Path, kdc: Kdc, identity: IdentityProvider) -> list[str]:
    files = [directory / name for name in JAVA_MAY_READ]
    urls = [f"{url}/oidc" for url in (identity.url, identity.tls_url, identity.mutual_url)]
    # Java would look up a name for 127.0.0.1, and ask for that one's Kerberos ticket.
    (directory / "hosts").write_text(f"127.0.0.2 localhost {socket.gethostname()}\n")
    return [
        f"-Djdk.net.hosts.file={directory}/hosts",
        f"-Djava.security.krb5.conf={kdc.config}",
        f"-Djava.security.auth.login.config={directory}/jaas.conf",
        f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.files={','.join(map(str, files))}",
        f"-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls={','.join(urls)},file:{files[0]}",
    ]


def _sasl_settings(keytab: Path) -> Settings:
    logins = {
        # Java reads the broker's file as Latin-1.
        "plain": f'{_MODULES}.plain.PlainLoginModule required user_alice="{PASSWORD.replace("ä", r"\344")}";',
        "scram-sha-256": f"{_MODULES}.scram.ScramLoginModule required;",
        "scram-sha-512": f"{_MODULES}.scram.ScramLoginModule required;",
        "oauthbearer": f"{_MODULES}.oauthbearer.OAuthBearerLoginModule required;",
        "gssapi": "com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true storeKey=true "
        f'isInitiator=false keyTab="{keytab}" principal="kafka/127.0.0.1@{REALM}";',
    }
    settings = {"sasl.enabled.mechanisms": ",".join(logins).upper(), "sasl.kerberos.service.name": "kafka"}
    for listener in ("sasl", "sasltls", "delegated", "relogin"):
        prefix = f"listener.name.{listener}"
        settings |= {f"{prefix}.{mechanism}.sasl.jaas.config": login for mechanism, login in logins.items()}
        settings[f"{prefix}.oauthbearer.sasl.server.callback.handler.class"] = "rig.RemoteValidator"
    settings["listener.name.unsigned.sasl.enabled.mechanisms"] = "OAUTHBEARER"
    settings["listener.name.unsigned.oauthbearer.sasl.jaas.config"] = logins["oauthbearer"]
    return settings
