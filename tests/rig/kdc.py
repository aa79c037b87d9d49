"""MIT's Kerberos KDC on loopback."""

import os
import shutil
import subprocess
from pathlib import Path

from rig.processes import Process, free_port

REALM = "LAGWATCH.TEST"


class Kdc(Process):
    """`config` is a krb5.conf that names it, and that allows no DNS look-up."""

    def __init__(self, directory: Path) -> None:
        port = free_port()
        self._directory = directory
        self._tools = Path(shutil.which("krb5-config")).parents[1] / "sbin"
        self.config = directory / "krb5.conf"
        self.config.write_text(f"""
[libdefaults]
default_realm = {REALM}
dns_lookup_kdc = false
dns_lookup_realm = false
dns_uri_lookup = false
dns_canonicalize_hostname = false
udp_preference_limit = 1
[realms]
{REALM} = {{
  kdc = 127.0.0.1:{port}
}}
""")
        profile = directory / "kdc.conf"
        profile.write_text(f"""
[realms]
{REALM} = {{
  kdc_listen = 127.0.0.1:{port}
  kdc_tcp_listen = 127.0.0.1:{port}
  database_name = {directory}/principals
  key_stash_file = {directory}/stash
}}
[logging]
kdc = STDERR
""")
        self._environment = os.environ | {"KRB5_CONFIG": str(self.config), "KRB5_KDC_PROFILE": str(profile)}
        self._run("kdb5_util", "create", "-s", "-P", "master")
        super().__init__([self._tools / "krb5kdc", "-n"], directory / "kdc.log", env=self._environment)
        self.wait_for_port(port)

    def add_user(self, name: str, password: str) -> None:
        self._run("kadmin.local", "addprinc", "+requires_preauth", "-pw", password, name)

    def add_keytab(self, name: str, *, ticket_seconds: int = 3600) -> Path:
        """Adds a principal, and returns its keytab."""
        keytab = self._directory / f"{name.replace('/', '-')}.keytab"
        self._run("kadmin.local", "addprinc", "-randkey", "-maxlife", f"{ticket_seconds}s", name)
        self._run("kadmin.local", "ktadd", "-k", keytab, name)
        return keytab

    def service_tickets(self, name: str) -> int:
        """How many tickets for Kafka a principal has been given."""
        return sum("ISSUE" in line and f" {name}@{REALM} for kafka/" in line for line in self.log.splitlines())

    def _run(self, tool: str, *args: str | Path) -> None:
        subprocess.run([self._tools / tool, *args], env=self._environment, check=True, capture_output=True)
