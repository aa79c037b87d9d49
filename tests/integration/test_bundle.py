"""What `make install` and `make package` produce, run from another place than it was installed in."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from rig.lagwatch import BINARY
from rig.pki import Certificate
from rig.processes import ROOT
from rig.secured import PASSWORD

TOOLCHAIN = Path(shutil.which("patchelf")).parents[1]
# The rig's own variables must not do the bundle's work.
BARE = {"PATH": "/usr/bin:/bin", "SSL_CERT_FILE": "", "SSL_CERT_DIR": ""}


@pytest.fixture(autouse=True, scope="module")
def librdkafka_may_read(secured):
    with secured.offsets_topic_open_to_all():
        yield


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle")
    subprocess.run([ROOT / "deploy/bundle.sh", BINARY, folder / "installed"], check=True)
    yield (folder / "installed").rename(folder / "moved here")
    shutil.rmtree(folder)


def libraries_of(lagwatch):
    lines = Path(f"/proc/{lagwatch.pid}/maps").read_text().splitlines()
    return {Path(line.split(maxsplit=5)[5]) for line in lines if ".so" in line}


def test_no_file_names_the_checkout(bundle):
    paths = [str(TOOLCHAIN).encode(), f"{ROOT}/src/".encode(), f"{ROOT}/build".encode()]
    files = [file for file in bundle.rglob("*") if not file.is_dir()]
    assert [file for file in files if file.is_symlink() or any(map(file.read_bytes().__contains__, paths))] == []
    assert "librdkafka-" in (bundle / "share/doc/lagwatch/libraries.txt").read_text()


def test_it_asks_for_no_glibc_newer_than_2_28_and_runs_on_that(secured, connect, bundle, tmp_path):
    files = [bundle / "bin/lagwatch", *(bundle / "lib").rglob("*.so*")]
    symbols = subprocess.run(["objdump", "--dynamic-syms", *files], capture_output=True, text=True, check=True).stdout
    assert max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", symbols)) <= 28

    [glibc] = TOOLCHAIN.glob("*/sysroot/lib64/libc-2.28.so")
    wrapper = tmp_path / "lagwatch"
    loader = f'"{glibc.parent}/ld-2.28.so" --library-path "{glibc.parent}"'
    wrapper.write_text(f'#!/bin/sh\nexec {loader} "{bundle}/bin/lagwatch" "$@"\n')
    wrapper.chmod(0o755)
    lagwatch = connect("TLS", "--tls.enabled", f"--tls.ca-file={secured.ca.cert}", binary=wrapper, env=BARE)
    secured.assert_both_kinds_read(lagwatch)
    assert glibc in libraries_of(lagwatch)


def test_kerberos_over_tls_needs_nothing_but_glibc(secured, connect, bundle):
    lagwatch = connect(
        "SASLTLS",
        *("--tls.enabled", "--sasl.enabled", f"--sasl.kerberos-config-path={secured.kdc.config}"),
        f"--sasl.keytab-path={secured.kdc.add_keytab('bundled')}",
        binary=bundle / "bin/lagwatch",
        env=BARE | {"SSL_CERT_FILE": str(secured.ca.cert)},
    )
    secured.assert_both_kinds_read(lagwatch)
    mapped = libraries_of(lagwatch)
    assert bundle / "lib/lagwatch/sasl2/libgssapiv2.so" in mapped
    outside = {path.name.partition(".so")[0] for path in mapped if bundle not in path.parents}
    glibc = {"libanl", "libc", "libm", "libdl", "librt", "libpthread", "libresolv"}
    assert {name for name in outside - glibc if not name.startswith(("ld-", "libnss_"))} == set()


@pytest.mark.parametrize(("mechanism", "plugin"), [("plain", "libplain.so"), ("scram-sha512", "libscram.so")])
def test_password_logs_in_with_the_bundles_own_plugin(secured, connect, bundle, mechanism, plugin):
    login = ["--sasl.enabled", f"--sasl.mechanism={mechanism}", "--sasl.username=alice", f"--sasl.password={PASSWORD}"]
    lagwatch = connect("SASL", *login, binary=bundle / "bin/lagwatch", env=BARE)
    secured.assert_both_kinds_read(lagwatch)
    assert bundle / "lib/lagwatch/sasl2" / plugin in libraries_of(lagwatch)


def test_pkcs12_of_java_8_opens(secured, connect, bundle, tmp_path):
    keystore = Certificate(tmp_path, "bundled", secured.ca).pkcs12("s3cret", "-legacy")
    lagwatch = connect(
        "MUTUAL",
        *("--tls.enabled", f"--tls.ca-file={secured.ca.cert}"),
        *(f"--kafka.property=ssl.keystore.location={keystore}", "--kafka.property=ssl.keystore.password=s3cret"),
        binary=bundle / "bin/lagwatch",
        env=BARE,
    )
    secured.assert_both_kinds_read(lagwatch)


def test_systems_trust_store_is_the_default(secured, connect, bundle, tmp_path):
    """The test's CA becomes the system's inside a mount namespace that only this lagwatch sees."""
    private = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*private, "mount", "--bind", tmp_path, "/etc/ssl/certs"], check=False).returncode != 0:
        pytest.skip("this machine allows no private mount namespace")
    (tmp_path / "certs").mkdir()
    shutil.copy(secured.ca.cert, tmp_path / "certs/ca-certificates.crt")
    wrapper = tmp_path / "lagwatch"
    wrapper.write_text(f"""#!/bin/sh
        exec {" ".join(private)} sh -c 'mount --bind "$0" /etc/ssl/certs && exec "$@"' \\
            "{tmp_path}/certs" "{bundle}/bin/lagwatch" "$@"
    """)
    wrapper.chmod(0o755)
    secured.assert_both_kinds_read(connect("TLS", "--tls.enabled", binary=wrapper, env=BARE))
    secured.assert_refused(connect("TLS", "--tls.enabled", binary=bundle / "bin/lagwatch", env=BARE), "is refused")
