"""Fuzzy k-means, also called fuzzy c-means. Start reading at `search.py`."""

from clusterlib.methods.fuzzy_kmeans.estimator import FuzzyKMeans

__all__ = ["FuzzyKMeans"]
