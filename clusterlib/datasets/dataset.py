"""A table together with its labels and its credit."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """What `load` and `simulate_lots` return.

    Attributes
    ----------
    description : str
        What a row is.
    credit : str
        Who made the data.
    table : DataFrame
        Every column, the label included.
    X : DataFrame
        The columns to cluster.
    y : Series
        The known group of each row, to judge a clustering by.
    limits : DataFrame or None
        For simulated lots, each column's allowed ``low`` and ``high`` values.
    """

    description: str
    credit: str
    table: pd.DataFrame
    X: pd.DataFrame
    y: pd.Series
    limits: pd.DataFrame | None = None

    def __repr__(self) -> str:
        rows, columns = self.X.shape
        return (
            f"{self.description}\n{rows:,} rows, {columns} columns, "
            f"{self.y.nunique()} values of {self.y.name!r}\nCredit: {self.credit}"
        )
