"""Hard and fuzzy k-modes, for tables of categories. Start reading at `search.py`."""

from clusterlib.methods.kmodes.estimators import FuzzyKModes, KModes

__all__ = ["FuzzyKModes", "KModes"]
