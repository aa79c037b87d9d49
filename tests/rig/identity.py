"""An identity provider on loopback: it issues tokens, and judges logins for the broker."""

import base64
import hashlib
import json
import secrets
import ssl
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self
from urllib.parse import parse_qsl, quote, unquote_plus, urlsplit

from rig.pki import Certificate, is_signed_by
from rig.sts import Sts, signature_v4

AWS_REGION = "eu-west-1"
JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer"


class IdentityProvider:
    """Serves `url`, with TLS `tls_url`, and to clients of `authority` `mutual_url`. Tests fill the dictionaries.

    POST /token is OAuth's client credentials grant; /token-in-body refuses basic authentication.
    POST /assertion is the JWT bearer grant. GET /azure answers as Azure's metadata service does.
    POST /oidc takes every grant that Java's clients know, and gives tokens that they can read. POST / is AWS's STS.
    GET /aws/ID gives that key as a container's credentials. POST /judge is for RemoteValidator.java.
    """

    def __init__(self, certificate: Certificate, authority: Certificate) -> None:
        self.clients: dict[str, str] = {}  # Secrets by client id.
        self.token_seconds: dict[str, int] = {}  # By client id; an hour if absent.
        self.scopes: dict[str, str | None] = {}  # What each client last asked for.
        self.public_keys: dict[str, Path] = {}  # That sign assertions, by their subject.
        self.assertions: dict[str, dict[str, Any]] = {}  # The last good one's header and claims, by its subject.
        self.aws_keys: dict[str, tuple[str, str]] = {}  # Secret and session token by key id.
        self.valid: dict[str, tuple[str, float]] = {}  # User and expiry by token or password.
        self.logins: Counter[str] = Counter()  # Accepted ones, by token or password.
        self.forms: dict[str, dict[str, str]] = {}  # The last one that /oidc granted, by user.
        self.sts = Sts(self.aws_keys, self.user_of)
        self._servers = [ThreadingHTTPServer(("127.0.0.1", 0), _Handler) for _ in range(3)]
        for server, clients in zip(self._servers[1:], [ssl.CERT_NONE, ssl.CERT_REQUIRED], strict=True):
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate.cert, certificate.key)
            context.load_verify_locations(authority.cert)
            context.verify_mode = clients
            server.socket = context.wrap_socket(server.socket, server_side=True)
        self.url = f"http://127.0.0.1:{self._servers[0].server_port}"
        self.tls_url, self.mutual_url = (f"https://127.0.0.1:{server.server_port}" for server in self._servers[1:])

    def __enter__(self) -> Self:
        for server in self._servers:
            server.provider = self
            threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def issue(self, user: str, seconds: int = 3600) -> str:
        """A new secret for `user`, good as a token or as a password."""
        token = f"s3cret-{secrets.token_hex(12)}"
        self.valid[token] = (user, time.time() + seconds)
        return token

    def issue_jwt(self, user: str) -> str:
        """The same as a JWT. Nobody checks its signature."""
        now = int(time.time())
        parts = [{"alg": "RS256"}, {"sub": user, "iat": now, "exp": now + 3600, "scope": "lag"}, self.issue(user)]
        token = ".".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)
        self.valid[token] = (user, now + 3600)
        return token

    def user_of(self, secret: str) -> str | None:
        return (self.valid.get(secret) or self._judge_assertion(secret) or [None])[0]

    def grant_any(self, basic: tuple[str, str], form: dict[str, str]) -> tuple[int, object]:
        """As strict as servers get: a secret counts only in the header, and is not decoded."""
        client, secret = basic
        if form.get("client_assertion_type") == "urn:ietf:params:oauth:client-assertion-type:jwt-bearer":
            client = self.user_of(form["client_assertion"])
        elif form["grant_type"] != JWT_BEARER and self.clients.get(client or form.get("client_id")) != secret:
            return 401, {"error": "invalid_client"}
        proof = {"password": "password", "refresh_token": "refresh_token", JWT_BEARER: "assertion"}
        user = self.user_of(form[proof[form["grant_type"]]]) if form["grant_type"] in proof else client
        if not user or form.get("username", user) != user:
            return 400, {"error": "invalid_grant"}
        self.forms[user] = form
        return 200, {"access_token": self.issue_jwt(user), "token_type": "Bearer", "expires_in": 3600}

    def grant(self, client: str, secret: str, form: dict[str, str]) -> tuple[int, object]:
        if self.clients.get(client) != secret or form.get("grant_type") != "client_credentials":
            # As careless as some real ones.
            return 401, {"error": "invalid_client", "error_description": f"bad secret {secret}"}
        self.scopes[client] = form.get("scope")
        seconds = self.token_seconds.get(client, 3600)
        return 200, {"access_token": self.issue(client, seconds), "token_type": "Bearer", "expires_in": seconds}

    def grant_for_assertion(self, form: dict[str, str]) -> tuple[int, object]:
        """The assertion is a secret from issue(), or a JWT that is signed with one of `public_keys`."""
        assertion = form.get("assertion", "")
        user, expiry = self.valid.get(assertion) or self._judge_assertion(assertion) or ("", 0)
        if expiry < time.time() or form.get("grant_type") != JWT_BEARER:
            return 400, {"error": "invalid_grant", "error_description": f"bad assertion {assertion}"}
        self.scopes[user] = form.get("scope")
        seconds = self.token_seconds.get(user, 3600)
        return 200, {"access_token": self.issue(user, seconds), "expires_in": seconds}

    def grant_as_azure(self, metadata_header: str | None, query: dict[str, str]) -> tuple[int, object]:
        if metadata_header != "true" or not {"api-version", "resource", "client_id"} <= query.keys():
            return 400, {"error": "invalid_request"}
        self.scopes[query["client_id"]] = query["resource"]
        return 200, {"access_token": self.issue(query["client_id"]), "expires_in": "3599"}

    def judge(self, secret: str) -> tuple[int, object]:
        user, expiry = self.valid.get(secret) or self._judge_msk_token(secret) or ("", 0)
        if expiry < time.time():
            return 401, None
        self.logins[secret] += 1
        return 200, [user, int(expiry * 1000)]

    def _judge_assertion(self, jwt: str) -> tuple[str, float] | None:
        try:
            header, claims, signature = (base64.urlsafe_b64decode(part + "==") for part in jwt.split("."))
            fields = json.loads(header) | json.loads(claims)
            key = self.public_keys[fields["sub"]]
        except (KeyError, ValueError):
            return None
        if not is_signed_by(key, fields["alg"], jwt.rpartition(".")[0].encode(), signature):
            return None
        self.assertions[fields["sub"]] = fields
        return fields["sub"], fields["exp"]

    def _judge_msk_token(self, token: str) -> tuple[str, float] | None:
        """Signature Version 4, worked out here without AWS's code."""
        try:
            url = urlsplit(base64.urlsafe_b64decode(token + "==").decode())
            query = dict(parse_qsl(url.query))
            signature, _agent = query.pop("X-Amz-Signature"), query.pop("User-Agent")
            key_id = query["X-Amz-Credential"].partition("/")[0]
            secret, session = self.aws_keys[key_id]
        except (KeyError, ValueError):
            return None
        date = query["X-Amz-Date"]
        scope = [date[:8], AWS_REGION, "kafka-cluster", "aws4_request"]
        ordered = "&".join(f"{name}={quote(value, safe='')}" for name, value in sorted(query.items()))
        host = f"kafka.{AWS_REGION}.amazonaws.com"
        request = f"GET\n/\n{ordered}\nhost:{host}\n\nhost\n{hashlib.sha256().hexdigest()}"
        found = (signature, url.netloc, query["Action"], query.get("X-Amz-Security-Token", ""))
        if "=" in token or found != (
            signature_v4(secret, date, scope, request),
            host,
            "kafka-cluster:Connect",
            session,
        ):
            return None
        return self.sts.users.get(key_id, key_id), time.time() + int(query["X-Amz-Expires"])


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        if (url := urlsplit(self.path)).path == "/azure":
            self._answer(*self.server.provider.grant_as_azure(self.headers["Metadata"], dict(parse_qsl(url.query))))
            return
        key_id = self.path.removeprefix("/aws/")
        secret, session = self.server.provider.aws_keys[key_id]
        expiry = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 3))
        self._answer(200, {"AccessKeyId": key_id, "SecretAccessKey": secret, "Token": session, "Expiration": expiry})

    def do_POST(self) -> None:
        provider = self.server.provider
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        form = dict(parse_qsl(body))
        scheme, _, encoded = self.headers.get("Authorization", "").partition(" ")
        client, _, secret = base64.b64decode(encoded if scheme == "Basic" else "").decode().partition(":")
        if self.path == "/judge":
            self._answer(*provider.judge(body))
        elif self.path == "/token":
            self._answer(*provider.grant(unquote_plus(client), unquote_plus(secret), form))
        elif self.path == "/oidc":
            self._answer(*provider.grant_any((client, secret), form))
        elif self.path == "/":
            status, xml = provider.sts.answer(self.path, self.headers, body)
            self._send(status, "text/xml", xml.encode())
        elif self.path == "/assertion":
            self._answer(*provider.grant_for_assertion(form))
        elif self.path == "/token-in-body":
            self._answer(*provider.grant(form.get("client_id", ""), form.get("client_secret", ""), form))
        else:
            self._answer(200, "x" * (1 << 20 if self.path == "/huge" else 1))

    def log_message(self, *_: object) -> None:
        pass

    def _answer(self, status: int, value: object) -> None:
        self._send(status, "application/json", json.dumps(value).encode())

    def _send(self, status: int, content_type: str, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
