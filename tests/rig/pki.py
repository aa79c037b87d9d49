"""Certificate authorities and certificates, made with the openssl command."""

import subprocess
from pathlib import Path


def openssl(*args: str | Path) -> None:
    subprocess.run(["openssl", *args], check=True, capture_output=True)


class Certificate:
    """Writes NAME.crt and NAME.key. Without an issuer it signs itself.

    names: subject alternative names, such as "DNS:kafka.example,IP:127.0.0.1".
    """

    def __init__(
        self,
        directory: Path,
        name: str,
        issuer: "Certificate | None" = None,
        *,
        names: str = "",
        authority: bool = False,
        expired: bool = False,
    ) -> None:
        self.cert = directory / f"{name}.crt"
        self.key = directory / f"{name}.key"
        openssl(
            *("req", "-x509", "-config", "/dev/null", "-subj", f"/CN={name}", "-noenc"),
            *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", self.key, "-out", self.cert),
            *("-addext", f"basicConstraints=critical,CA:{str(authority).upper()}"),
            # Namesakes share it, so that only a signature tells them apart.
            *("-addext", f"subjectKeyIdentifier={name.encode().hex()}"),
            *(("-addext", f"subjectAltName={names}") if names else ()),
            *(("-CA", issuer.cert, "-CAkey", issuer.key) if issuer else ()),
            *(("-not_before", "20200101000000Z", "-not_after", "20210101000000Z") if expired else ("-days", "30")),
        )

    def keystore(self, *chain: "Certificate") -> Path:
        """The key, the certificate and its issuers in one PEM file."""
        path = self.cert.with_suffix(".pem")
        path.write_text("".join(file.read_text() for file in [self.key, self.cert, *(c.cert for c in chain)]))
        return path

    def pkcs12(self, password: str, *options: str) -> Path:
        path = self.cert.with_suffix(".p12")
        openssl(
            "pkcs12",
            "-export",
            "-in",
            self.cert,
            "-inkey",
            self.key,
            "-passout",
            f"pass:{password}",
            "-out",
            path,
            *options,
        )
        return path
