"""The tables and the stored results that come with the lessons."""

from typing import NamedTuple

import pandas as pd

from clusterlib.core.paths import DATA
from clusterlib.datasets.dataset import Dataset
from clusterlib.datasets.lots import simulate_lots


class _Entry(NamedTuple):
    description: str
    credit: str
    label: str


_SOYBEAN_CREDIT = "Michalski and Chilausky 1980, UCI repository"
_FOUR_DISEASES = [
    "diaporthe-stem-canker",
    "charcoal-rot",
    "rhizoctonia-root-rot",
    "phytophthora-rot",
]
_CATALOGUE = {
    "wine": _Entry(
        "Chemical analyses of Italian wines", "Forina and others, UCI repository", "cultivar"
    ),
    "breast_cancer": _Entry(
        "Cell nuclei in breast biopsies, Wisconsin",
        "Wolberg, Street and Mangasarian, UCI repository",
        "diagnosis",
    ),
    "digits": _Entry(
        "Handwritten digits, 8 by 8 pixels", "Alpaydin and Kaynak, UCI repository", "digit"
    ),
    "soybean": _Entry("Symptoms of diseased soybean plants", _SOYBEAN_CREDIT, "disease"),
    "soybean4": _Entry("Soybean plants with one of four diseases", _SOYBEAN_CREDIT, "disease"),
    "votes": _Entry(
        "Key votes in the US House of Representatives, 1984",
        "Congressional Quarterly Almanac and Schlimmer 1987, UCI repository",
        "party",
    ),
    "credit": _Entry(
        "Loans of a German bank", "Hofmann, University of Hamburg, UCI repository", "risk"
    ),
    "glass": _Entry(
        "Refractive index and oxides of glass fragments",
        "German, Home Office Forensic Science Service, UCI repository",
        "type",
    ),
    "cities": _Entry("Cities of 50,000 people or more", "GeoNames, CC BY 4.0", "continent"),
}
NAMES = (*_CATALOGUE, "lots")


def load(name: str) -> Dataset:
    """Return a bundled table with its labels and credit.

    Parameters
    ----------
    name : str
        ``"wine"``, ``"breast_cancer"``, ``"digits"``, ``"glass"``, ``"cities"`` or the
        simulated ``"lots"`` (numeric); ``"soybean"``, ``"soybean4"`` or ``"votes"``
        (categorical); ``"credit"`` (mixed).

    Returns
    -------
    Dataset
        ``X`` holds the columns to cluster and ``y`` the known groups.
    """
    if name not in NAMES:
        raise ValueError(f"There is no table called {name!r}. Choose from: {', '.join(NAMES)}.")
    if name == "lots":
        return simulate_lots()
    description, credit, label = _CATALOGUE[name]
    table = _read(name, label)
    X = table[["latitude", "longitude"]] if name == "cities" else table.drop(columns=label)
    return Dataset(description, credit, table, X.copy(), table[label].copy())


def results(name: str) -> pd.DataFrame:
    """Return the table that an experiment or benchmark stored in ``data/results/<name>.csv``."""
    stored = {path.stem: path for path in sorted((DATA / "results").glob("*.csv"))}
    if name not in stored:
        raise ValueError(f"No results are stored as {name!r}. Choose from: {', '.join(stored)}.")
    return pd.read_csv(stored[name], encoding="utf-8", keep_default_na=False, na_values=[""])


def _read(name: str, label: str) -> pd.DataFrame:
    if name in ("wine", "breast_cancer", "digits"):
        import sklearn.datasets

        bunch = getattr(sklearn.datasets, f"load_{name}")(as_frame=True)
        names = ["A", "B", "C"] if name == "wine" else bunch.target_names.tolist()
        return bunch.data.assign(**{label: [names[code] for code in bunch.target]})
    if name == "soybean4":
        plants = _read("soybean", label).dropna()
        return plants[plants[label].isin(_FOUR_DISEASES)].reset_index(drop=True)
    path = DATA / f"{name}.csv"
    return pd.read_csv(path, encoding="utf-8", keep_default_na=False, na_values=["?"])
