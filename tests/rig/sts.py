"""AWS's Security Token Service, as far as assuming a role goes. identity.py serves it on loopback."""

import hashlib
import hmac
import re
import secrets
import time
from collections.abc import Callable, Mapping
from urllib.parse import parse_qsl


def signature_v4(secret: str, date: str, scope: list[str], request: str) -> str:
    """Worked out here without AWS's code."""
    signed = f"AWS4-HMAC-SHA256\n{date}\n{'/'.join(scope)}\n{hashlib.sha256(request.encode()).hexdigest()}"
    key = f"AWS4{secret}".encode()
    for part in [*scope, signed]:
        key = hmac.digest(key, part.encode(), "sha256")
    return key.hex()


class Sts:
    """A role's keys log in to Kafka as ROLE/SESSION.

    keys: the secret and session token of each key id; new ones are added.
    user_of: whose web identity token this is.
    """

    def __init__(self, keys: dict[str, tuple[str, str]], user_of: Callable[[str], str | None]) -> None:
        self.trusts: dict[str, tuple[str, str | None]] = {}  # Who may assume each role, with which external id.
        self.seconds: dict[str, int] = {}  # How long a role's keys last; an hour if absent.
        self.users: dict[str, str] = {}  # By key id.
        self._keys = keys
        self._user_of = user_of

    def add_role(self, name: str, caller: str, external_id: str | None = None) -> str:
        """Returns its ARN."""
        self.trusts[name] = (caller, external_id)
        return f"arn:aws:iam::123456789012:role/{name}"

    def answer(self, path: str, headers: Mapping[str, str], body: str) -> tuple[int, str]:
        form = dict(parse_qsl(body))
        action, role = form["Action"], form["RoleArn"].rpartition("/")[2]
        if action == "AssumeRole":
            caller = self._signer(path, headers, body)
        else:
            caller = self._user_of(form["WebIdentityToken"])
        if self.trusts.get(role) != (caller, form.get("ExternalId")):
            error = f"<Code>AccessDenied</Code><Message>{form.get('WebIdentityToken')}</Message>"
            return 403, f"<ErrorResponse><Error>{error}</Error></ErrorResponse>"
        key_id = f"ASIA{secrets.token_hex(8).upper()}"
        secret, session = self._keys[key_id] = (f"s3cret/{secrets.token_hex(8)}", "s3cret+session==")
        self.users[key_id] = f"{role}/{form['RoleSessionName']}"
        expiry = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + self.seconds.get(role, 3600)))
        fields = {"AccessKeyId": key_id, "SecretAccessKey": secret, "SessionToken": session, "Expiration": expiry}
        xml = "".join(f"<{name}>{value}</{name}>\n" for name, value in fields.items())
        for name in ("Credentials", f"{action}Result", f"{action}Response"):
            xml = f"<{name}>\n{xml}</{name}>"
        return 200, xml

    def _signer(self, path: str, headers: Mapping[str, str], body: str) -> str | None:
        fields = dict(re.findall(r"(\w+)=([^,\s]+)", headers["Authorization"]))
        key_id, *scope = fields["Credential"].split("/")
        secret, session = self._keys.get(key_id, ("", ""))
        names = fields["SignedHeaders"]
        lines = "".join(f"{name}:{headers[name]}\n" for name in names.split(";"))
        request = f"POST\n{path}\n\n{lines}\n{names}\n{hashlib.sha256(body.encode()).hexdigest()}"
        expected = (signature_v4(secret, headers["X-Amz-Date"], scope, request), "sts", session)
        if (fields["Signature"], scope[2], headers.get("X-Amz-Security-Token", "")) != expected:
            return None
        return self.users.get(key_id, key_id)
