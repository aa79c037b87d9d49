"""A real Prometheus. Debian's is used where .ci/run has unpacked it, or else the one on PATH."""

import json
import os
import shutil
import urllib.parse
from collections.abc import Sequence
from pathlib import Path

from rig import web
from rig.exposition import Sample
from rig.processes import ROOT, Process, free_port

_PATH = f"{ROOT / '.cache/debian/usr/bin'}:{os.environ['PATH']}"
PROMTOOL = shutil.which("promtool", path=_PATH)  # None without Debian's package: conda-forge's lacks it.


class Prometheus(Process):
    """Scrapes the `targets`, given as host:port, twice a second. The first scrape takes about 5 s."""

    def __init__(self, directory: Path, targets: Sequence[str]) -> None:
        job = {"job_name": "lagwatch", "scrape_interval": "500ms", "static_configs": [{"targets": list(targets)}]}
        config = directory / "prometheus.yml"
        config.write_text(json.dumps({"scrape_configs": [job]}))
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
        response = web.get(f"http://127.0.0.1:{self.port}/api/v1/query?query={urllib.parse.quote(promql)}")
        assert response.status == 200, response.body
        return [
            Sample(series["metric"].pop("__name__", ""), series["metric"], float(series["value"][1]))
            for series in json.loads(response.body)["data"]["result"]
        ]
