"""Certificate authorities and certificates, made with the openssl command."""

import subprocess
import tempfile
from pathlib import Path


def openssl(*args: str | Path) -> None:
    subprocess.run(["openssl", *args], check=True, capture_output=True)


def keytool(*args: str | Path) -> None:
    subprocess.run(["keytool", "-J-XX:TieredStopAtLevel=1", "-noprompt", *args], check=True, capture_output=True)


def is_signed_by(public_key: Path, algorithm: str, text: bytes, signature: bytes) -> bool:
    """For a JWT's RS256 or ES256."""
    with tempfile.TemporaryDirectory() as folder:
        signed, given, recipe = (Path(folder, name) for name in ("signed", "given", "recipe"))
        signed.write_bytes(text)
        given.write_bytes(signature)
        try:
            if algorithm == "ES256":  # Two numbers side by side, which openssl wants in DER.
                first, second = signature[:32].hex(), signature[32:].hex()
                recipe.write_text(f"asn1=SEQUENCE:pair\n[pair]\nr=INTEGER:0x{first}\ns=INTEGER:0x{second}\n")
                openssl("asn1parse", "-genconf", recipe, "-out", given)
            openssl("dgst", "-sha256", "-verify", public_key, "-signature", given, signed)
        except subprocess.CalledProcessError:
            return False
    return algorithm == "RS256" or (algorithm == "ES256" and len(signature) == 64)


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

    def revocation_list(self, path: Path, *revoked: "Certificate") -> Path:
        """Writes this authority's CRL."""
        index, config = path.with_suffix(".index"), path.with_suffix(".cnf")
        index.write_text("")
        config.write_text(f"[rig]\ndatabase={index}\ndefault_md=sha256\ndefault_crl_days=30\n")
        authority = ("ca", "-config", config, "-name", "rig", "-cert", self.cert, "-keyfile", self.key)
        for certificate in revoked:
            openssl(*authority, "-revoke", certificate.cert)
        openssl(*authority, "-gencrl", "-out", path)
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

    def trust_store(self, path: Path, password: str, kind: str = "JKS") -> Path:
        """Adds the certificate to a Java store, which is made if need be."""
        store = ("-keystore", path, "-storetype", kind, "-storepass", password)
        keytool("-importcert", "-alias", self.cert.stem, "-file", self.cert, *store)
        return path

    def java_key_store(self, password: str, key_password: str, *options: str | Path, kind: str = "JKS") -> Path:
        """options: for `openssl pkcs12`, such as -certfile with the issuers."""
        path = self.cert.with_suffix(f".{kind.lower()}")
        keytool(
            *("-importkeystore", "-srckeystore", self.pkcs12("interim", "-name", "client", *options)),
            *("-srcstorepass", "interim", "-srcalias", "client", "-destkeystore", path, "-deststoretype", kind),
            *("-deststorepass", password, "-destkeypass", key_password),
        )
        return path
