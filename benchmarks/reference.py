"""Public benchmark sets, read in place from the folder that CLUSTERLIB_REFERENCE_DATA names."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

FRANTI_SETS = ("s1", "s2", "s3", "s4", "a1", "a2", "a3", "unbalance")


def reference_folder() -> Path:
    """Return the folder, or stop with a word on how to name it."""
    folder = os.environ.get("CLUSTERLIB_REFERENCE_DATA")
    if not folder:
        raise SystemExit("Set CLUSTERLIB_REFERENCE_DATA; docs/benchmarks.md lists what it holds.")
    return Path(folder)


def franti(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the points and labels of one of Fränti and Sieranoja's sets."""
    table = pd.read_csv(reference_folder() / "franti" / f"{name}.csv")
    return table[["x", "y"]].to_numpy(dtype=float), table["label"].to_numpy()
