"""Fetches Kafka's jars and compiles the rig's Java, once, into .cache/."""

import functools
import os
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from rig.cache import CACHE, cached
from rig.processes import ROOT

KAFKA_4 = "4.4.0"
KAFKA_3 = "3.9.2"

_SOURCES = Path(__file__).parent / "java"
_POM = _SOURCES / "pom.xml"
_SYSTEM_TRUST_STORES = [Path("/etc/ssl/certs/java/cacerts"), Path("/etc/pki/java/cacerts")]

# These JVMs live for seconds and share few cores: start fast, compile little.
_FRUGAL = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]


def java(version: str, options: Sequence[str], main: str) -> list[str]:
    """The command that runs class `main` on one Kafka release. Later options beat earlier ones."""
    return _command(options, f"{_jars(version)}/*:{_classes()}:{_SOURCES}", main)


def class_archive(rehearse: Callable[[Path], None]) -> list[str]:
    """Options that let a JVM on KAFKA_4 map its classes ready-made, as loading them is much of its start.

    `rehearse` is called once. It must leave in its directory the lists, *.classes, of the classes to keep.
    """

    def dump(directory: Path) -> None:
        rehearse(directory)
        # Each list numbers its classes, and the numbers would clash. Its JVM was killed, maybe in mid-line.
        lines = (line for path in directory.glob("*.classes") for line in path.read_text().splitlines()[:-1])
        (directory / "all").write_text("".join(dict.fromkeys(line.partition(" id: ")[0] + "\n" for line in lines)))
        files = [f"-XX:SharedClassListFile={directory}/all", f"-XX:SharedArchiveFile={directory}/jsa"]
        subprocess.run(_command([*files, "-Xlog:disable"], f"{_jars(KAFKA_4)}/*", "-Xshare:dump"), check=True)

    archive = cached("archives", KAFKA_4, [_POM, ROOT / "environment.yml"], dump) / "jsa"
    # A JVM that cannot use it does without, and would say so on standard output.
    return [f"-XX:SharedArchiveFile={archive}", "-Xlog:disable", "-Xlog:all=warning:stderr"]


def framework_java(name: str, options: Sequence[str], main: str) -> list[str]:
    """The same for the Java in frameworks/`name`, on the jars of its pom.xml or else Kafka 3's."""
    folder = Path(__file__).parent / "frameworks" / name
    pom = folder / "pom.xml"
    jars = _downloaded(name, pom, []) if pom.exists() else _jars(KAFKA_3)
    return _command(options, f"{jars}/*:{_compiled(f'{name}-classes', folder, jars)}", main)


def _command(options: Sequence[str], class_path: str, main: str) -> list[str]:
    return [
        "java",
        *_FRUGAL,
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:-BytecodeVerificationRemote",
        "-Xms128m",
        "-Xmx1g",
        "-Djava.net.preferIPv4Stack=true",
        "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
        "-Dorg.slf4j.simpleLogger.showDateTime=true",
        *options,
        "-cp",
        class_path,
        main,
    ]


@functools.cache
def _jars(version: str) -> Path:
    return _downloaded(version, _POM, [f"-Dkafka.version={version}", *(["-Pclients"] if version == KAFKA_4 else [])])


@functools.cache
def _classes() -> Path:
    return _compiled("classes", _SOURCES, _jars(KAFKA_4))


def _downloaded(name: str, pom: Path, options: Sequence[str]) -> Path:
    def download(directory: Path) -> None:
        # The toolchain's JDK has a trust store of its own, which lacks the machine's private authorities.
        trust = [f"-Djavax.net.ssl.trustStore={store}" for store in _SYSTEM_TRUST_STORES if store.exists()]
        subprocess.run(
            [
                *("mvn", "--batch-mode", "--quiet", "--update-snapshots", "--file", pom),
                f"-Dmaven.repo.local={CACHE / 'maven'}",
                f"-DoutputDirectory={directory}",
                *options,
                "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies",
            ],
            env=os.environ | {"MAVEN_OPTS": " ".join([*trust, os.environ.get("MAVEN_OPTS", "")])},
            check=True,
        )

    return cached("kafka", name, [pom], download)


def _compiled(name: str, folder: Path, jars: Path) -> Path:
    sources = sorted(folder.rglob("*.java"))

    def compile_into(directory: Path) -> None:
        options = [f"-J{option}" for option in _FRUGAL] + ["-proc:none", "-Xlint:deprecation", "-Werror"]
        subprocess.run(["javac", *options, "-cp", f"{jars}/*", "-d", directory, *sources], check=True)

    return cached("kafka", name, [*folder.glob("pom.xml"), *sources], compile_into)
