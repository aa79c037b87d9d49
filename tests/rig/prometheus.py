"""A real Prometheus. Debian's is used where `make test` has unpacked it, or else the one on PATH."""

import json
import os
import shutil
import urllib.parse
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rig import web
from rig.exposition import Sample
from rig.processes import ROOT, Process, free_port

_PATH = f"{ROOT / '.cache/debian/usr/bin'}:{os.environ['PATH']}"
PROMTOOL = shutil.which("promtool", path=_PATH)  # None without Debian's package: conda-forge's lacks it.
AMTOOL = shutil.which("amtool", path=_PATH)
ALERTMANAGER = shutil.which("prometheus-alertmanager", path=_PATH) or shutil.which("alertmanager")


class Prometheus(Process):
    """Scrapes the `targets`, given as host:port, twice a second. The first scrape takes about 5 s.

    settings: further top-level keys of its configuration.
    """

    def __init__(self, directory: Path, targets: Sequence[str], settings: Mapping[str, object] | None = None) -> None:
        job = {"job_name": "lagwatch", "scrape_interval": "500ms", "static_configs": [{"targets": list(targets)}]}
        config = directory / "prometheus.yml"
        config.write_text(json.dumps({"scrape_configs": [job], **(settings or {})}))
        self.port = free_port()
        command = [
            shutil.which("prometheus", path=_PATH) or "prometheus",
            f"--config.file={config}",
            f"--storage.tsdb.path={directory / 'data'}",
            f"--web.listen-address=127.0.0.1:{self.port}",
        ]
        super().__init__(command, directory / "prometheus.log")
        self.wait_for_port(self.port)

    def query(self, promql: str) -> list[Sample]:
        """An instant vector."""
        return [
            Sample(series["metric"].pop("__name__", ""), series["metric"], float(series["value"][1]))
            for series in self.api("query", query=promql)["result"]
        ]

    def api(self, path: str, **parameters: object) -> Any:
        """The data at /api/v1/`path`."""
        response = web.get(f"http://127.0.0.1:{self.port}/api/v1/{path}?{urllib.parse.urlencode(parameters)}")
        assert response.status == 200, response.body
        return json.loads(response.body)["data"]
