"""Each SASL mechanism against a real broker. Every secret holds "s3cret", which no log may."""

import json
import os
import subprocess

import pytest

from rig import KafkaError, client_files, eventually, free_port, run_lagwatch, wait_until
from rig.identity import AWS_REGION, JWT_BEARER
from rig.kdc import REALM
from rig.pki import openssl
from rig.secured import ODD_USER, PASSWORD

TRACE = ("--log.enable-sarama", "--log.level=debug")
MODULES = "org.apache.kafka.common.security"
CLIENT_SECRET = "s3cret +/&=:%"


@pytest.fixture(autouse=True, scope="module")
def librdkafka_may_read(secured):
    with secured.offsets_topic_open_to_all():
        yield


def sasl(mechanism, user=None):
    return ["--sasl.enabled", f"--sasl.mechanism={mechanism}", *([f"--sasl.username={user}"] if user else [])]


def tls(secured):
    return ["--tls.enabled", f"--tls.ca-file={secured.ca.cert}"]


def properties_file(folder, **settings):
    path = folder / "client.properties"
    path.write_text("".join(f"{key.replace('_', '.')}={value}\n" for key, value in settings.items()))
    return f"--kafka.properties-file={path}"


@pytest.mark.parametrize("mechanism", ["plain", "scram-sha256", "scram-sha512"])
def test_password_logs_in_over_tls(secured, connect, mechanism):
    lagwatch = connect(
        "SASLTLS",
        *(*tls(secured), *sasl(mechanism, "alice"), *TRACE, "--kafka.property=debug=all"),
        env={"SASL_USER_PASSWORD": PASSWORD},
    )
    secured.assert_both_kinds_read(lagwatch)
    assert "step=login" in lagwatch.log
    assert "msg=librdkafka" in lagwatch.log
    assert "s3cret" not in lagwatch.get("/").body.decode() + lagwatch.metrics().text


def test_scram_user_may_hold_the_signs_that_scram_uses(secured, connect):
    secured.assert_both_kinds_read(connect("SASL", *sasl("scram-sha256", ODD_USER), f"--sasl.password={PASSWORD}"))


def test_sessions_that_expire_leave_no_gap(secured, connect):
    password = f"--sasl.password={secured.identity.issue('fleeting')}"
    lagwatch = connect("RELOGIN", *sasl("plain", "fleeting"), password, *TRACE)
    secured.assert_both_kinds_read(lagwatch)

    def whole(page):
        assert page.value("lagwatch_up") == 1
        assert page.value("lagwatch_rebalance_source", source="log") == 1
        assert page.group("readable").value("lag_sum") == 42

    before = lagwatch.log.count("step=ready")
    with lagwatch.watching(whole):
        wait_until(lambda: lagwatch.log.count("step=ready") >= before + 3, "three more logins")
        lagwatch.wait_polls()


def test_variable_meant_for_another_login_does_not_replace_a_given_password(secured, connect):
    given = f"--kafka.property=sasl.password={PASSWORD}"
    secured.assert_both_kinds_read(connect("SASL", *sasl("plain", "alice"), given, env={"SASL_USER_PASSWORD": "other"}))


@pytest.mark.parametrize("mechanism", ["plain", "scram-sha512"])
def test_wrong_password_is_named(secured, connect, mechanism):
    lagwatch = connect("SASL", *sasl(mechanism, "alice"), "--sasl.password=s3cret-wrong", *TRACE)
    secured.assert_refused(lagwatch, "SASL authentication error", "password")


def test_password_keeps_its_spaces(secured, connect, tmp_path):
    secured.identity.valid[" s3cret "] = ("spacious", 2**32)
    (tmp_path / "password").write_text("\ufeff s3cret \r\n")
    secured.assert_both_kinds_read(
        connect("DELEGATED", *sasl("plain", "spacious"), f"--sasl.password-file={tmp_path}/password")
    )


def test_missing_login_is_named(secured, connect):
    secured.assert_refused(connect("SASL"), "--sasl.enabled")


def test_java_properties_file_alone_is_enough(secured, start_lagwatch, tmp_path):
    flag = properties_file(
        tmp_path,
        bootstrap_servers=secured.kafka.address("SASLTLS"),
        security_protocol="SASL_SSL",
        ssl_truststore_location=secured.ca.cert,
        sasl_mechanism="SCRAM-SHA-256",
        sasl_jaas_config=f'{MODULES}.scram.ScramLoginModule required \\\n username="alice" password="{PASSWORD}";',
        group_id="not-joined",
        enable_auto_commit="true",
    )
    checked = run_lagwatch("check-config", flag)
    assert checked.returncode == 0, checked.stderr
    assert "s3cret" not in checked.stdout + checked.stderr
    secured.assert_both_kinds_read(start_lagwatch(None, flag))
    assert "not-joined" not in secured.kafka.groups()


def kerberos(secured):
    """As kafka_exporter's Helm chart passes them: with neither a mechanism nor a user."""
    config = f"--sasl.kerberos-config-path={secured.kdc.config}"
    return ["--sasl.enabled", "--sasl.service-name=kafka", f"--sasl.realm={REALM}", config]


def test_kerberos_keytab_is_renewed_without_any_command(secured, connect):
    keytab = secured.kdc.add_keytab("brief", ticket_seconds=4)
    lagwatch = connect(
        "RELOGIN",
        *(*kerberos(secured), "--sasl.kerberos-auth-type=keytabAuth", f"--sasl.keytab-path={keytab}"),
        *("--sasl.handshake=false", "--sasl.disable-PA-FX-FAST", *TRACE),
        env={"PATH": "/usr/bin:/bin"},
    )
    secured.assert_both_kinds_read(lagwatch)
    assert "kinit" not in lagwatch.log
    # A ticket for Kafka is kept as long as lagwatch's own.
    before = secured.kdc.service_tickets("brief")
    wait_until(lambda: secured.kdc.service_tickets("brief") > before, "a renewed ticket to be used")
    assert lagwatch.wait_polls().value("lagwatch_up") == 1


def test_kerberos_wrong_password_is_named(secured, connect):
    secured.kdc.add_user("carol", "s3cret-right")
    lagwatch = connect("SASL", *kerberos(secured), "--sasl.username=carol", "--sasl.password=s3cret-wrong")
    secured.assert_refused(lagwatch, "no Kerberos ticket", "password")


def test_kerberos_clusters_in_one_process_keep_their_own_principals(secured, start_lagwatch, tmp_path):
    secured.kdc.add_user("east", "s3cret-east")
    keytab = secured.kdc.add_keytab("west")
    for user in ("east", "west"):
        secured.allow_group(user, f"only-{user}")
    jaas = f'com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true keyTab="{keytab}" principal="west";'
    properties_file(tmp_path, security_protocol="SASL_PLAINTEXT", sasl_jaas_config=jaas)
    shared = f'kafka.server = "{secured.kafka.address("SASL")}"\nsasl.kerberos-config-path = "{secured.kdc.config}"'
    (tmp_path / "lagwatch.toml").write_text(f"""
        [[cluster]]
        name = "east"
        {shared}
        sasl.enabled = true
        sasl.username = "east"
        sasl.password = "s3cret-east"
        sasl.kerberos-auth-type = "userAuth"
        [[cluster]]
        name = "west"
        {shared}
        kafka.properties-file = "client.properties"
    """)
    lagwatch = start_lagwatch(None, f"--config={tmp_path}/lagwatch.toml", *TRACE)

    def each_sees_its_own(page):
        for user in ("east", "west"):
            lags = page.by("consumergroup", "kafka_consumergroup_lag_sum", cluster_name=user)
            assert lags == {"readable": 42, f"only-{user}": 1}
            assert page.value("lagwatch_rebalance_source", source="log", cluster_name=user) == 1

    lagwatch.eventually(each_sees_its_own)
    assert "s3cret" not in lagwatch.log


def test_kerberos_uses_the_ticket_of_kinit_when_given_no_secret(secured, connect, tmp_path):
    variables = {"KRB5_CONFIG": str(secured.kdc.config), "KRB5CCNAME": f"FILE:{tmp_path}/cache"}
    subprocess.run(["kinit", "-kt", secured.kdc.add_keytab("dave"), "dave"], env=os.environ | variables, check=True)
    secured.assert_both_kinds_read(connect("SASL", *sasl("gssapi"), env=variables))


def oauth(secured, client, url, secret=CLIENT_SECRET):
    secured.identity.clients[client] = CLIENT_SECRET
    return [*sasl("oauthbearer", client), f"--sasl.password={secret}", f"--sasl.oauthbearer-token-url={url}", *TRACE]


def test_oauth_tokens_are_renewed_before_they_expire(secured, connect):
    identity = secured.identity
    identity.token_seconds["brief"] = 3
    lagwatch = connect(
        "SASL",
        *oauth(secured, "brief", f"{identity.tls_url}/token"),
        "--sasl.oauthbearer-scopes=read,describe",
        env={"SSL_CERT_FILE": str(secured.ca.cert)},
    )
    secured.assert_both_kinds_read(lagwatch)
    assert identity.scopes["brief"] == "read describe"

    def used():
        return sum(user == "brief" and identity.logins[token] > 0 for token, (user, _) in list(identity.valid.items()))

    wait_until(lambda: used() >= 3, "two renewed tokens to be used")
    secured.assert_both_kinds_read(lagwatch)


def test_oauth_from_a_java_file_with_extensions_and_the_secret_in_the_body(secured, connect, tmp_path):
    secured.identity.clients["tenant"] = CLIENT_SECRET
    flag = properties_file(
        tmp_path,
        security_protocol="SASL_PLAINTEXT",
        sasl_mechanism="OAUTHBEARER",
        sasl_login_callback_handler_class=f"{MODULES}.oauthbearer.OAuthBearerLoginCallbackHandler",
        sasl_oauthbearer_token_endpoint_url=f"{secured.identity.url}/token-in-body",
        sasl_jaas_config=f"{MODULES}.oauthbearer.OAuthBearerLoginModule required "
        f"clientId='tenant' clientSecret='{CLIENT_SECRET}' extension_logicalCluster='lkc-1';",
    )
    secured.assert_both_kinds_read(connect("SASL", flag))


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("{plain}/token", "HTTP 401 invalid_client"),
        ("{tls}/token", "SSL_CERT_FILE"),
        ("{plain}/other", "no access_token"),
        ("{plain}/huge", "larger than"),
        ("http://user:s3cret@127.0.0.1:{closed}/token?key=s3cret", "no answer from the token server"),
    ],
)
def test_failed_token_fetch_is_named(secured, connect, url, cause):
    url = url.format(plain=secured.identity.url, tls=secured.identity.tls_url, closed=free_port())
    lagwatch = connect("SASL", *oauth(secured, "unlucky", url, secret="s3cret-wrong"))
    secured.assert_refused(lagwatch, "no SASL token", cause)
    wait_until(
        lambda: any(cause in line and "renew" not in line for line in lagwatch.complaints()),
        "the poller to give the cause too",
    )


def token_properties(settings):
    flags = [f"--kafka.property=sasl.oauthbearer.{key}={value}" for key, value in settings.items()]
    return [*sasl("oauthbearer"), *flags, *TRACE]


def assertion_grant(secured, settings):
    url = f"{secured.identity.url}/assertion"
    return token_properties({"method": "oidc", "grant.type": JWT_BEARER, "token.endpoint.url": url, **settings})


def signing_key(folder, algorithm):
    """The private key, whose passphrase is s3cret, and the public one."""
    kind, option = {"RS256": ("RSA", "rsa_keygen_bits:2048"), "ES256": ("EC", "ec_paramgen_curve:P-256")}[algorithm]
    private, public = folder / "private.pem", folder / "public.pem"
    encrypted = ("-aes128", "-pass", "pass:s3cret")
    openssl("genpkey", "-algorithm", kind, "-pkeyopt", option, *encrypted, "-out", private, "-outpubkey", public)
    return private, public


def signed_assertion(key, algorithm, subject):
    return {
        "assertion.algorithm": algorithm,
        "assertion.private.key.file": key,
        "assertion.private.key.passphrase": "s3cret",
        "assertion.claim.sub": subject,
    }


def test_assertion_file_is_exchanged_for_a_token(secured, connect, tmp_path):
    (tmp_path / "assertion").write_text(secured.identity.issue("workload") + "\n")
    flags = assertion_grant(secured, {"assertion.file": tmp_path / "assertion", "scope": "lag read"})
    secured.assert_both_kinds_read(connect("SASL", *flags))
    assert secured.identity.scopes["workload"] == "lag read"


def test_refused_assertion_is_not_shown(secured, connect, tmp_path):
    (tmp_path / "assertion").write_text("s3cret-assertion")
    lagwatch = connect("SASL", *assertion_grant(secured, {"assertion.file": tmp_path / "assertion"}))
    secured.assert_refused(lagwatch, "no SASL token", "HTTP 400 invalid_grant")


@pytest.mark.parametrize("algorithm", ["RS256", "ES256"])
def test_signed_assertion_is_exchanged_for_a_token(secured, connect, tmp_path, algorithm):
    key, secured.identity.public_keys[algorithm] = signing_key(tmp_path, algorithm)
    template = tmp_path / "template.json"
    template.write_text(json.dumps({"header": {"kid": "key-1"}, "payload": {"iss": "replaced", "aud": "kept"}}))
    settings = signed_assertion(key, algorithm, subject=algorithm) | {
        "assertion.jwt.template.file": template,
        "assertion.claim.iss": "lagwatch",
        "assertion.claim.exp.seconds": 500,
        "assertion.claim.jti.include": "true",
    }
    lagwatch = connect("SASL", *assertion_grant(secured, settings))
    secured.assert_both_kinds_read(lagwatch)

    sent = secured.identity.assertions[algorithm]
    assert [sent[name] for name in ("alg", "typ", "kid", "iss", "aud")] == [
        algorithm,
        "JWT",
        "key-1",
        "lagwatch",
        "kept",
    ]
    assert (sent["iat"] - sent["nbf"], sent["exp"] - sent["iat"]) == (60, 500)
    assert sent["jti"]
    assert "eyJ" not in lagwatch.log  # How every JWT begins.


def test_assertion_signed_with_another_key_is_refused(secured, connect, tmp_path):
    (tmp_path / "other").mkdir()
    _, secured.identity.public_keys["mixed-up"] = signing_key(tmp_path / "other", "ES256")
    key, _ = signing_key(tmp_path, "ES256")
    lagwatch = connect("SASL", *assertion_grant(secured, signed_assertion(key, "ES256", "mixed-up")))
    secured.assert_refused(lagwatch, "no SASL token", "invalid_grant")

    flags = assertion_grant(secured, signed_assertion(key, "RS256", "mixed-up"))
    refusal = run_lagwatch("check-config", "--kafka.server=127.0.0.1:1", *flags)
    assert (refusal.returncode, "cannot sign with RS256" in refusal.stderr) == (2, True), refusal.stderr


def test_azure_managed_identity_is_asked_for_without_a_proxy(secured, connect):
    settings = {
        "method": "oidc",
        "metadata.authentication.type": "azure_imds",
        "token.endpoint.url": f"{secured.identity.url}/azure",  # Without it, the real service would be asked.
        "config": "query=api-version=2025-04-07&resource=api://kafka&client_id=managed",
    }
    closed_proxy = {"http_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": "", "NO_PROXY": ""}
    secured.assert_both_kinds_read(connect("SASL", *token_properties(settings), env=closed_proxy))
    assert secured.identity.scopes["managed"] == "api://kafka"


def test_unsigned_development_token_satisfies_kafkas_own_validator(secured, connect):
    secured.allow_group("developer", "only-developer")
    flags = token_properties({"config": "principal=developer scope=a,b lifeSeconds=600 extension_trace=1"})
    lagwatch = connect("UNSIGNED", *flags, "--kafka.property=enable.sasl.oauthbearer.unsecure.jwt=true")
    secured.assert_both_kinds_read(lagwatch)
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 1, consumergroup="only-developer")


def test_refused_token_is_named(secured, connect, tmp_path):
    (tmp_path / "token").write_text("s3cret-unknown")
    lagwatch = connect("SASL", *sasl("oauthbearer"), f"--sasl.oauthbearer-token-file={tmp_path}/token", *TRACE)
    secured.assert_refused(lagwatch, "invalid_token")


def aws_environment(folder, **variables):
    """Keeps the machine's own AWS files out."""
    return {"AWS_CONFIG_FILE": f"{folder}/config", "AWS_SHARED_CREDENTIALS_FILE": f"{folder}/credentials", **variables}


def test_msk_token_is_signed_with_keys_from_the_environment(secured, connect, tmp_path):
    secured.identity.aws_keys["AKIDSTATIC"] = ("s3cret/key+", "")
    variables = {"AWS_REGION": AWS_REGION, "AWS_ACCESS_KEY_ID": "AKIDSTATIC", "AWS_SECRET_ACCESS_KEY": "s3cret/key+"}
    lagwatch = connect("SASLTLS", *tls(secured), *sasl("awsiam"), *TRACE, env=aws_environment(tmp_path, **variables))
    secured.assert_both_kinds_read(lagwatch)


def test_msk_profile_comes_from_a_java_file(secured, connect, tmp_path):
    secured.identity.aws_keys["AKIDPROFILE"] = ("s3cret", "")
    (tmp_path / "credentials").write_text("[lag]\naws_access_key_id=AKIDPROFILE\naws_secret_access_key=s3cret\n")
    flag = properties_file(
        tmp_path,
        security_protocol="SASL_PLAINTEXT",
        sasl_mechanism="AWS_MSK_IAM",
        sasl_jaas_config='software.amazon.msk.auth.iam.IAMLoginModule required awsProfileName="lag";',
    )
    secured.assert_both_kinds_read(connect("SASL", flag, env=aws_environment(tmp_path, AWS_REGION=AWS_REGION)))


def test_msk_follows_a_containers_changing_credentials(secured, connect, tmp_path):
    identity = secured.identity
    identity.aws_keys["ASIAROLE"] = ("s3cret-1", "s3cret/session+1==")
    variables = aws_environment(tmp_path, AWS_CONTAINER_CREDENTIALS_FULL_URI=f"{identity.url}/aws/ASIAROLE")
    lagwatch = connect("RELOGIN", *sasl("awsiam"), f"--sasl.aws-region={AWS_REGION}", *TRACE, env=variables)
    secured.assert_both_kinds_read(lagwatch)

    identity.aws_keys["ASIAROLE"] = ("s3cret-2", "s3cret/session+2==")
    lagwatch.wait_polls()
    before = set(identity.logins)
    wait_until(lambda: set(identity.logins) - before, "a login with the new keys")
    lagwatch.wait_for("lagwatch_up", 1)
    secured.assert_both_kinds_read(lagwatch)


def test_missing_aws_credentials_are_named(secured, connect, tmp_path):
    lagwatch = connect("SASL", *sasl("awsiam"), f"--sasl.aws-region={AWS_REGION}", env=aws_environment(tmp_path))
    secured.assert_refused(lagwatch, "no AWS credentials")


@pytest.mark.parametrize("make", client_files.APACHE, ids=lambda make: make.__name__)
def test_file_that_logs_kafkas_tool_in_logs_lagwatch_in_as_the_same_user(secured, connect, tmp_path, make):
    file = make(secured, tmp_path)
    path = file.prepare(secured, tmp_path)
    # lagwatch goes first, since it waits until the broker knows of the user and its rights.
    file.assert_logged_in(secured, connect(file.listener, f"--kafka.properties-file={path}", *TRACE, env=file.env))
    by_lagwatch = secured.identity.forms.pop(file.user, {})

    arguments = ["--bootstrap-server", secured.kafka.address(file.listener), "--command-config", str(path), "--list"]
    assert file.group in secured.kafka.driver.call("tool", name="kafka-consumer-groups", args=arguments).split()
    assert secured.identity.forms.get(file.user, {}).keys() == by_lagwatch.keys()


@pytest.mark.parametrize("mechanism", ["SCRAM-SHA-256", "SCRAM-SHA-512"])
def test_delegation_token_logs_in_as_its_owner(secured, connect, tmp_path, mechanism):
    kafka, module, owner = secured.kafka, f"{MODULES}.scram.ScramLoginModule", f"owner-{mechanism}"
    kafka.set_scram_password(owner, "s3cret", mechanism)
    as_owner = {
        "bootstrap.servers": kafka.address("SASL"),
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": mechanism,
        "sasl.jaas.config": f'{module} required username="{owner}" password="s3cret";',
    }
    token, hmac = eventually(lambda: kafka.driver.call("delegation_token", properties=as_owner), tolerate=KafkaError)
    login = client_files.jaas(module, {"username": token, "password": hmac, "tokenauth": "true"})
    file = client_files.ClientFile(owner, "SASL", client_files.sasl(mechanism) + login)
    path = file.prepare(secured, tmp_path)

    lagwatch = connect("SASL", f"--kafka.properties-file={path}", *TRACE)
    page = lagwatch.wait_for("kafka_consumergroup_lag_sum", 1, consumergroup=file.group)
    assert page.value("lagwatch_rebalance_source", source="poll") == 1
    assert hmac not in lagwatch.log
    doctor = run_lagwatch("doctor", f"--kafka.server={kafka.address('SASL')}", f"--kafka.properties-file={path}")
    assert (doctor.returncode, "delegation token" in doctor.stdout) == (0, True)
    arguments = ["--bootstrap-server", kafka.address("SASL"), "--command-config", str(path), "--list"]
    assert file.group in kafka.driver.call("tool", name="kafka-consumer-groups", args=arguments).split()


@pytest.mark.parametrize("make", client_files.VENDORS, ids=lambda make: make.__name__)
def test_file_for_strimzis_or_amazons_module_logs_in(secured, connect, tmp_path, make):
    """tests/frameworks gives the same files to Kafka's tool."""
    file = make(secured, tmp_path)
    flag = f"--kafka.properties-file={file.prepare(secured, tmp_path)}"
    file.assert_logged_in(secured, connect(file.listener, flag, *TRACE, env=file.env))


def test_assertion_beside_kafkas_handler_may_still_be_a_grant(secured, connect, tmp_path):
    (tmp_path / "assertion").write_text(secured.identity.issue("either"))
    flag = properties_file(
        tmp_path,
        security_protocol="SASL_PLAINTEXT",
        sasl_mechanism="OAUTHBEARER",
        sasl_login_callback_handler_class=f"{MODULES}.oauthbearer.OAuthBearerLoginCallbackHandler",
        sasl_oauthbearer_token_endpoint_url=f"{secured.identity.url}/assertion",
        sasl_oauthbearer_assertion_file=tmp_path / "assertion",
    )
    secured.assert_both_kinds_read(connect("SASL", flag))


def test_role_is_assumed_for_amazons_own_module_in_a_jaas_file(secured, connect, tmp_path):
    variables = client_files.web_identity(secured, tmp_path, "first")
    arn = secured.identity.sts.add_role("filed", "first/lagwatch")
    module = f'software.amazon.msk.auth.iam.IAMLoginModule required awsRoleArn="{arn}" awsStsRegion="us-west-2";'
    (tmp_path / "jaas.conf").write_text(f"KafkaClient {{ {module} }};")
    file = client_files.amazon(secured, tmp_path, "filed/aws-msk-iam-auth", {}, **variables)
    secured.allow_group(file.user, file.group)
    lagwatch = connect("SASL", "--sasl.enabled", f"--sasl.jaas-file={tmp_path}/jaas.conf", env=file.env)
    file.assert_logged_in(secured, lagwatch)


def pod_on_eks(secured, folder, role):
    """It has a web identity, and its node's role within reach."""
    secured.identity.aws_keys["ASIANODE"] = ("s3cret", "s3cret")
    node = {"AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{secured.identity.url}/aws/ASIANODE"}
    return client_files.amazon(secured, folder, "", {}, **client_files.web_identity(secured, folder, role), **node).env


def test_web_identity_keeps_one_session_name(secured, connect, tmp_path):
    sts = secured.identity.sts
    sts.seconds["steady"] = 1
    lagwatch = connect("RELOGIN", *sasl("awsiam"), *TRACE, env=pod_on_eks(secured, tmp_path, "steady"))

    def sessions():
        return [user for user in list(sts.users.values()) if user.startswith("steady/")]

    wait_until(lambda: len(sessions()) >= 2, "the keys to be renewed")
    secured.assert_both_kinds_read(lagwatch)
    assert set(sessions()) == {"steady/lagwatch"}


def test_refused_web_identity_does_not_fall_through_to_the_nodes_role(secured, connect, tmp_path):
    variables = pod_on_eks(secured, tmp_path, "distrusted")
    del secured.identity.sts.trusts["distrusted"]
    secured.assert_refused(connect("SASL", *sasl("awsiam"), env=variables), "role/distrusted", "AccessDenied")
