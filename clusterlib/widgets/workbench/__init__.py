"""The widget for clustering your own table. Its decisions are made in ``analysis``."""

from clusterlib.widgets.workbench.bench import Workbench, workbench

__all__ = ["Workbench", "workbench"]
