"""k-means, with lower bounds that abandon hopeless restarts."""

from clusterlib.methods.kmeans.estimator import KMeans

__all__ = ["KMeans"]
