"""The bundled tables, the lot simulator, and reading and writing a user's own file."""

from clusterlib.datasets.bundled import NAMES, load, results
from clusterlib.datasets.cells import to_numbers
from clusterlib.datasets.dataset import Dataset
from clusterlib.datasets.lots import simulate_lots

__all__ = ["NAMES", "Dataset", "load", "results", "simulate_lots", "to_numbers"]
