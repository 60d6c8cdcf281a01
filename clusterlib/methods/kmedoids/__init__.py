"""k-medoids: three ways to search the graph whose nodes are sets of k rows.

Read `search` first. `node` prices and makes swaps, with `kernels`; `screen` only saves time.
"""

from clusterlib.methods.kmedoids.estimators import CLARA, CLARANS, PAM

__all__ = ["CLARA", "CLARANS", "PAM"]
