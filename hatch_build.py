"""Put the lessons and the data inside a wheel. An editable install reads them from the checkout."""

from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED = ["notebooks/*.ipynb", "data/README.md", "data/*.csv*", "data/results/*"]


class BundleCourse(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        for pattern in BUNDLED:
            for path in root.glob(pattern):
                inside = f"clusterlib/_bundled/{path.relative_to(root).as_posix()}"
                build_data["force_include"][str(path)] = inside
