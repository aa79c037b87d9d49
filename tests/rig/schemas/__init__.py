"""Checks documents against the schemas that npm has as TypeScript types. They are installed on first use.

Each document becomes a typed literal, so the compiler refuses an unknown field as well as a wrong value.
"""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rig.cache import cached

_HERE = Path(__file__).parent
_PACKAGES = {"keda.sh": "@kubernetes-models/keda", "monitoring.coreos.com": "@kubernetes-models/prometheus-operator"}


def manifest_faults(manifests: Iterable[Mapping[str, Any]]) -> str:
    """Empty if all are valid Kubernetes, Prometheus operator or KEDA objects."""
    lines = []
    for number, manifest in enumerate(manifests):
        version, kind = manifest["apiVersion"], manifest["kind"]
        package = _PACKAGES.get(version.partition("/")[0], "kubernetes-models")
        lines += [
            f'import * as api{number} from "{package}/{version}/{kind}";',
            f"const object{number}: api{number}.I{kind} = {json.dumps(manifest, indent=1)};",
            f"new api{number}.{kind}(object{number}).validate();",  # Patterns and ranges, which types cannot hold.
        ]
    return _faults(lines)


def dashboard_faults(dashboards: Iterable[Mapping[str, Any]]) -> str:
    """Empty if all are valid Grafana dashboards."""
    literal = json.dumps(list(dashboards), indent=1)
    return _faults(['import type { Dashboard } from "./grafana.mts";', f"const all: Dashboard[] = {literal};"])


def dockerfile_faults(path: Path) -> str:
    """Empty if it draws no error and no warning."""
    linter = _modules() / ".bin" / "dockerfile-utils"
    result = subprocess.run([linter, "lint", path], capture_output=True, text=True, check=False)
    return (result.stdout + result.stderr).strip()


def _faults(lines: list[str]) -> str:
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "node_modules").symlink_to(_modules())
        shutil.copy(_HERE / "grafana.mts", directory)
        Path(directory, "check.mts").write_text("\n".join(lines))
        compiler = [_modules() / ".bin" / "tsc", "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext"]
        for command in (compiler, ["node"]):
            result = subprocess.run([*command, "check.mts"], cwd=directory, capture_output=True, text=True, check=False)
            if result.returncode:
                return f"status {result.returncode}: {result.stdout}{result.stderr}"
    return ""


def _modules() -> Path:
    lists = [_HERE / "package.json", _HERE / "package-lock.json"]

    def install(directory: Path) -> None:
        for file in lists:
            shutil.copy(file, directory)
        subprocess.run(["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"], cwd=directory, check=True)

    return cached("npm", "schemas", lists, install) / "node_modules"
