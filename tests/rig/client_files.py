"""client.properties files as people write them, for the secured broker.

Each function sets up a user of its own, and gives the file that logs that user in.
"""

import json
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from rig.identity import AWS_REGION
from rig.kdc import REALM
from rig.lagwatch import Lagwatch
from rig.pki import Certificate, openssl
from rig.secured import Secured

MODULES = "org.apache.kafka.common.security"
OAUTH = f"{MODULES}.oauthbearer"
KERBEROS = "com.sun.security.auth.module.Krb5LoginModule"


@dataclass
class ClientFile:
    user: str
    listener: str
    text: str
    env: dict[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"

    @property
    def group(self) -> str:
        """Only this user can see it."""
        return f"of-{self.user}"

    def prepare(self, secured: Secured, folder: Path) -> Path:
        secured.allow_group(self.user, self.group)
        path = folder / "client.properties"
        path.write_text(self.text, encoding=self.encoding)
        return path

    def assert_logged_in(self, secured: Secured, lagwatch: Lagwatch) -> None:
        __tracebackhide__ = True
        secured.assert_both_kinds_read(lagwatch)
        lagwatch.wait_for("kafka_consumergroup_lag_sum", 1, consumergroup=self.group)
        assert "eyJ" not in lagwatch.log  # How every JWT begins.


Maker = Callable[[Secured, Path], ClientFile]


def jaas(module: str, options: dict[str, object]) -> str:
    return f"sasl.jaas.config={module} required" + "".join(f' \\\n  {k}="{v}"' for k, v in options.items()) + ";\n"


def sasl(mechanism: str) -> str:
    return f"security.protocol=SASL_PLAINTEXT\nsasl.mechanism={mechanism}\n"


def jks_stores(secured: Secured, folder: Path) -> ClientFile:
    """The key has a password of its own and a chain, and the CA is beside it."""
    client = Certificate(folder, "jks", secured.intermediate)
    keys = client.java_key_store("s3cret-store", "s3cret-key", "-certfile", secured.intermediate.cert)
    secured.ca.trust_store(keys, "s3cret-store")
    text = f"""
        security.protocol=SSL
        ssl.truststore.location={keys}
        ssl.truststore.password=s3cret-store
        ssl.keystore.location={keys}
        ssl.keystore.password=s3cret-store
        ssl.key.password=s3cret-key
        ssl.enabled.protocols=TLSv1.3
        ssl.provider=SunJSSE
    """
    return ClientFile("CN=jks", "MUTUAL", text)


def old_pkcs12_and_jks_without_its_password(secured: Secured, folder: Path) -> ClientFile:
    text = f"""
        security.protocol=SSL
        ssl.protocol=TLS
        ssl.truststore.type=JKS
        ssl.truststore.location={secured.ca.trust_store(folder / "trust.jks", "s3cret")}
        ssl.keystore.type=PKCS12
        ssl.keystore.location={Certificate(folder, "p12", secured.ca).pkcs12("s3cret", "-legacy")}
        ssl.keystore.password=s3cret
        ssl.key.password=s3cret
        ssl.enabled.protocols=TLSv1.2,TLSv1.1,TLSv1
        ssl.cipher.suites=TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384, TLS_AES_128_GCM_SHA256
        ssl.client.auth=required
        ssl.keystore.alias=p12
    """
    return ClientFile("CN=p12", "MUTUAL", text)


def trusts_the_brokers_own_certificate(secured: Secured, folder: Path) -> ClientFile:
    text = f"""
        security.protocol=SSL
        ssl.truststore.type=PEM
        ssl.truststore.location={secured.broker.cert}
        ssl.keystore.type=PEM
        ssl.keystore.location={Certificate(folder, "pinning", secured.ca).keystore()}
    """
    return ClientFile("CN=pinning", "MUTUAL", text)


def jaas_file(secured: Secured, _folder: Path) -> ClientFile:
    secured.kafka.set_scram_password("filed", "s3cret//x", "SCRAM-SHA-512")
    path = secured.directory / "jaas.conf"
    path.write_text(f"""
        /* For ZooKeeper. */
        Client {{ org.apache.zookeeper.server.auth.DigestLoginModule required username="zk" password="no"; }};
        KafkaClient {{
          {MODULES}.scram.ScramLoginModule required  // Since the move.
          username="filed"
          password="s3cret//x";
        }};
    """)
    options = f"-Xmx1g -Djava.security.auth.login.config={path}"
    return ClientFile("filed", "SASL", sasl("SCRAM-SHA-512"), {"KAFKA_OPTS": options})


def latin_1_password(secured: Secured, _folder: Path) -> ClientFile:
    secured.identity.valid["s3cret-ä"] = ("latin", 2**32)
    login = jaas(f"{MODULES}.plain.PlainLoginModule", {"username": "latin", "password": "s3cret-ä", "realm": "x"})
    return ClientFile("latin", "DELEGATED", sasl("PLAIN") + login, encoding="latin-1")


def config_providers(secured: Secured, folder: Path) -> ClientFile:
    (folder / "user.properties").write_text("name=provided\n")
    (folder / "password").write_text(secured.identity.issue("provided"))
    login = {"username": f"${{file:{folder}/user.properties:name}}", "password": f"${{dir:{folder}:password}}"}
    text = """
        config.providers=file,dir
        config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider
        config.providers.dir.class=org.apache.kafka.common.config.provider.DirectoryConfigProvider
    """
    return ClientFile("provided", "DELEGATED", text + sasl("PLAIN") + jaas(f"{MODULES}.plain.PlainLoginModule", login))


def _kerberos(secured: Secured, user: str, options: dict[str, object]) -> ClientFile:
    text = "security.protocol=SASL_PLAINTEXT\nsasl.kerberos.service.name=kafka\n" + jaas(KERBEROS, options)
    return ClientFile(user, "SASL", text, {"KAFKA_OPTS": f"-Djava.security.krb5.conf={secured.kdc.config}"})


def keytab_by_url(secured: Secured, _folder: Path) -> ClientFile:
    keytab = secured.kdc.add_keytab("by-url")
    options = {"useKeyTab": "true", "storeKey": "true", "keyTab": f"file:{keytab}", "principal": f"by-url@{REALM}"}
    return _kerberos(secured, "by-url", options)


def ticket_cache(secured: Secured, folder: Path) -> ClientFile:
    command = ["kinit", "-c", folder / "cache", "-kt", secured.kdc.add_keytab("cached"), "cached"]
    subprocess.run(command, env=os.environ | {"KRB5_CONFIG": str(secured.kdc.config)}, check=True)
    return _kerberos(secured, "cached", {"useTicketCache": "true", "ticketCache": folder / "cache"})


def _apache_oauth(user: str, url: str, settings: dict[str, object], options: dict[str, object]) -> ClientFile:
    lines = [
        f"sasl.login.callback.handler.class={OAUTH}.OAuthBearerLoginCallbackHandler",
        f"sasl.oauthbearer.token.endpoint.url={url}",
        *(f"sasl.oauthbearer.{key}={value}" for key, value in settings.items()),
        jaas(f"{OAUTH}.OAuthBearerLoginModule", options),
    ]
    return ClientFile(user, "SASL", sasl("OAUTHBEARER") + "\n".join(lines))


def client_credentials_retriever(secured: Secured, _folder: Path) -> ClientFile:
    """The broker wants the first extension of this user, and the token server wants the secret unencoded."""
    secured.identity.clients["tenant"] = "s3cret +/&=:%"
    settings = {
        "jwt.retriever.class": f"{OAUTH}.ClientCredentialsJwtRetriever",
        "jwt.validator.class": f"{OAUTH}.ClientJwtValidator",
        "client.credentials.client.id": "tenant",
        "client.credentials.client.secret": "s3cret +/&=:%",
        "scope.claim.name": "scope",
        "expected.audience": "kafka",
    }
    options = {"clientId": "overridden", "extension_logicalCluster": "lkc-1", "extension_identityPoolId": "a,b"}
    return _apache_oauth("tenant", f"{secured.identity.url}/oidc", settings, options)


def token_server_with_mutual_tls(secured: Secured, folder: Path) -> ClientFile:
    secured.identity.clients["mutual"] = "s3cret"
    options = {
        "clientId": "mutual",
        "clientSecret": "s3cret",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": secured.ca.cert,
        "ssl.keystore.type": "PKCS12",
        "ssl.keystore.location": Certificate(folder, "mutual", secured.ca).pkcs12("s3cret"),
        "ssl.keystore.password": "s3cret",
    }
    return _apache_oauth("mutual", f"{secured.identity.mutual_url}/oidc", {}, options)


def file_retriever(secured: Secured, _folder: Path) -> ClientFile:
    (secured.directory / "token").write_text(secured.identity.issue_jwt("from-file"))
    settings = {"jwt.retriever.class": f"{OAUTH}.FileJwtRetriever"}
    return _apache_oauth("from-file", f"file:{secured.directory}/token", settings, {})


def jwt_bearer_retriever(secured: Secured, folder: Path) -> ClientFile:
    """The template's subject beats the setting's."""
    key, template = secured.directory / "assertion.key", secured.directory / "template.json"
    public = secured.identity.public_keys["templated"] = folder / "public.pem"
    openssl("genpkey", "-algorithm", "RSA", "-out", key, "-outpubkey", public)
    template.write_text(json.dumps({"payload": {"sub": "templated"}}))
    settings = {
        "jwt.retriever.class": f"{OAUTH}.JwtBearerJwtRetriever",
        "assertion.private.key.file": key,
        "assertion.template.file": template,
        "assertion.claim.sub": "overridden",
    }
    return _apache_oauth("templated", f"{secured.identity.url}/oidc", settings, {})


def client_assertion(secured: Secured, _folder: Path) -> ClientFile:
    (secured.directory / "assertion").write_text(secured.identity.issue_jwt("asserted"))
    settings = {"assertion.file": secured.directory / "assertion", "client.credentials.client.id": "asserted"}
    return _apache_oauth("asserted", f"{secured.identity.url}/oidc", settings, {})


def unsecured_token(_secured: Secured, _folder: Path) -> ClientFile:
    options = {
        "unsecuredLoginStringClaim_sub": "unsecured",
        "unsecuredLoginListClaim_scope": "|read|describe",
        "unsecuredLoginNumberClaim_level": "3",
        "unsecuredLoginLifetimeSeconds": "600",
        "unsecuredLoginExtension_trace": "1",
    }
    return ClientFile("unsecured", "UNSIGNED", sasl("OAUTHBEARER") + jaas(f"{OAUTH}.OAuthBearerLoginModule", options))


def _strimzi(secured: Secured, user: str, options: dict[str, object]) -> ClientFile:
    handler = "sasl.login.callback.handler.class=io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler\n"
    options = {"token.endpoint.uri": f"{secured.identity.url}/oidc"} | options
    login = jaas(f"{OAUTH}.OAuthBearerLoginModule", {f"oauth.{name}": value for name, value in options.items()})
    return ClientFile(user, "SASL", sasl("OAUTHBEARER") + handler + login)


def strimzi_client_secret(secured: Secured, folder: Path) -> ClientFile:
    secured.identity.clients["strimzi"] = "s3cret"
    options = {
        "token.endpoint.uri": f"{secured.identity.tls_url}/oidc",
        "client.id": "strimzi",
        "client.secret": "s3cret",
        "scope": "lag",
        "audience": "kafka",
        "sasl.extension.pools": "a,b",
        "username.claim": "sub",
        "ssl.truststore.location": secured.ca.trust_store(folder / "trust.p12", "s3cret", "PKCS12"),
        "ssl.truststore.password": "s3cret",
        "ssl.truststore.type": "PKCS12",
    }
    return _strimzi(secured, "strimzi", options)


def strimzi_variables(secured: Secured, _folder: Path) -> ClientFile:
    secured.identity.clients["variable"] = "s3cret"
    file = _strimzi(secured, "variable", {"client.id": "overridden"})
    file.env = {"OAUTH_CLIENT_ID": "variable", "OAUTH_CLIENT_SECRET": "s3cret"}
    return file


def strimzi_access_token(secured: Secured, _folder: Path) -> ClientFile:
    return _strimzi(secured, "bearer", {"access.token": secured.identity.issue_jwt("bearer")})


def strimzi_refresh_token(secured: Secured, folder: Path) -> ClientFile:
    secured.identity.clients["public"] = ""
    (folder / "refresh").write_text(secured.identity.issue("refreshed"))
    return _strimzi(secured, "refreshed", {"client.id": "public", "refresh.token.location": folder / "refresh"})


def strimzi_password(secured: Secured, _folder: Path) -> ClientFile:
    secured.identity.clients["cli"] = "s3cret"
    person = {"password.grant.username": "person", "password.grant.password": secured.identity.issue("person")}
    return _strimzi(secured, "person", {"client.id": "cli", "client.secret": "s3cret"} | person)


def strimzi_client_assertion(secured: Secured, folder: Path) -> ClientFile:
    (folder / "assertion").write_text(secured.identity.issue("pod"))
    return _strimzi(secured, "pod", {"client.id": "pod", "client.assertion.location": folder / "assertion"})


def amazon(secured: Secured, folder: Path, user: str, options: dict[str, object], **variables: str) -> ClientFile:
    """The machine's own AWS files and metadata service are kept out."""
    handler = "sasl.login.callback.handler.class=software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler\n"
    env = {
        "AWS_CONFIG_FILE": f"{folder}/config",
        "AWS_SHARED_CREDENTIALS_FILE": f"{folder}/credentials",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ENDPOINT_URL_STS": secured.identity.url,
        "AWS_REGION": AWS_REGION,
    }
    text = sasl("OAUTHBEARER") + handler + jaas(f"{OAUTH}.OAuthBearerLoginModule", options)
    return ClientFile(user, "SASL", text, env | variables)


def amazon_role(secured: Secured, folder: Path) -> ClientFile:
    secured.identity.aws_keys["AKIDCALLER"] = ("s3cret", "")
    arn = secured.identity.sts.add_role("lag", "AKIDCALLER", "partner")
    options = {"awsRoleArn": arn, "awsRoleExternalId": "partner", "awsDebugCreds": "false"}
    keys = {"AWS_ACCESS_KEY_ID": "AKIDCALLER", "AWS_SECRET_ACCESS_KEY": "s3cret"}
    return amazon(secured, folder, "lag/aws-msk-iam-auth", options, **keys)


def amazon_role_with_keys(secured: Secured, folder: Path) -> ClientFile:
    secured.identity.aws_keys["ASIAGIVEN"] = ("s3cret", "s3cret/session==")
    options = {
        "awsRoleArn": secured.identity.sts.add_role("keyed", "ASIAGIVEN"),
        "awsRoleSessionName": "monitor",
        "awsRoleAccessKeyId": "ASIAGIVEN",
        "awsRoleSecretAccessKey": "s3cret",
        "awsRoleSessionToken": "s3cret/session==",
    }
    return amazon(secured, folder, "keyed/monitor", options)


def amazon_profile_beats_role(secured: Secured, folder: Path) -> ClientFile:
    secured.identity.aws_keys["AKIDFIRST"] = ("s3cret", "")
    (folder / "credentials").write_text("[lag]\naws_access_key_id=AKIDFIRST\naws_secret_access_key=s3cret\n")
    options = {"awsProfileName": "lag", "awsRoleArn": secured.identity.sts.add_role("second", "AKIDFIRST")}
    return amazon(secured, folder, "AKIDFIRST", options)


def web_identity(secured: Secured, folder: Path, role: str) -> dict[str, str]:
    """The variables that EKS gives a pod."""
    (folder / "web-token").write_text(secured.identity.issue(f"pod-{role}"))
    arn = secured.identity.sts.add_role(role, f"pod-{role}")
    return {"AWS_ROLE_ARN": arn, "AWS_WEB_IDENTITY_TOKEN_FILE": f"{folder}/web-token"}


def amazon_role_from_web_identity(secured: Secured, folder: Path) -> ClientFile:
    """The web identity beats the default profile."""
    (folder / "credentials").write_text("[default]\naws_access_key_id=AKIDNONE\naws_secret_access_key=s3cret\n")
    variables = web_identity(secured, folder, "irsa") | {"AWS_ROLE_SESSION_NAME": "pod"}
    options = {"awsRoleArn": secured.identity.sts.add_role("other-account", "irsa/pod")}
    return amazon(secured, folder, "other-account/aws-msk-iam-auth", options, **variables)


APACHE: list[Maker] = [
    jks_stores,
    old_pkcs12_and_jks_without_its_password,
    trusts_the_brokers_own_certificate,
    jaas_file,
    latin_1_password,
    config_providers,
    keytab_by_url,
    ticket_cache,
    client_credentials_retriever,
    token_server_with_mutual_tls,
    file_retriever,
    jwt_bearer_retriever,
    client_assertion,
    unsecured_token,
]
# Kafka's tool needs further jars for these.
VENDORS: list[Maker] = [
    strimzi_client_secret,
    strimzi_variables,
    strimzi_access_token,
    strimzi_refresh_token,
    strimzi_password,
    strimzi_client_assertion,
    amazon_role,
    amazon_role_with_keys,
    amazon_profile_beats_role,
    amazon_role_from_web_identity,
]
