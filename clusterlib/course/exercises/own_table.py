"""Exercises of lesson 7: your own table."""

import numpy as np
import pandas as pd

import clusterlib as cl
from clusterlib.course.kinds import FixBug, Mistake, Prediction, WriteFunction


def trait_gap(has_trait: np.ndarray, in_cluster: np.ndarray) -> float:
    return has_trait[in_cluster].mean() - has_trait[~in_cluster].mean()


def _flags(*rows: str) -> tuple[np.ndarray, ...]:
    return tuple(np.array(list(row)) == "x" for row in rows)


gap = WriteFunction(
    worked=trait_gap,
    cases={
        "a trait that only the cluster has": _flags("xx....", "xx...."),
        "a trait that every row has": _flags("xxxx", "x..."),
        "a trait that is rarer in the cluster": _flags("x..xxx.", "xxx...."),
    },
    mistakes=[
        Mistake(
            lambda has, inside: has[inside].mean() - has.mean(),
            "The whole table includes the cluster. Compare with the other rows only.",
        ),
        Mistake(
            lambda has, inside: has[inside].mean(),
            "That is the share inside. A trait that every row has would score 1.",
        ),
        Mistake(
            lambda has, inside: abs(trait_gap(has, inside)),
            "Keep the sign: a trait that the cluster lacks does not describe it.",
        ),
    ],
    hints=["The mean of True and False values is a share.", "`~in_cluster` picks the other rows."],
    explanation="Against the whole table, a cluster with 90% of the rows could never have a gap "
    "above 10 points, however different the remaining rows were.",
)


def label_rows(table: pd.DataFrame) -> np.ndarray:
    X = table.dropna()
    model = cl.KMeans(2, init=X.iloc[[0, -1]]).fit(X)
    labels = pd.Series(model.labels_, index=X.index)
    return labels.reindex(table.index, fill_value=-1).to_numpy()


def _label_rows_with_bug(table: pd.DataFrame) -> np.ndarray:
    labels = label_rows(table)
    return np.concatenate([labels[labels >= 0], labels[labels < 0]])


lost_rows = FixBug(
    worked=label_rows,
    buggy=_label_rows_with_bug,
    cases={
        "a table with no gaps": (pd.DataFrame({"x": [1.0, 2, 8, 9]}),),
        "a gap in the second row": (pd.DataFrame({"x": [1, np.nan, 2, 8, 9]}),),
    },
    mistakes=[
        Mistake(
            lambda table: label_rows(table.dropna()),
            "Now the incomplete rows are gone. Return a label for every row, with -1 for those.",
        ),
        Mistake(
            lambda table: label_rows(table.fillna(0)),
            "Filling in zeros makes up measurements. Give the incomplete rows -1.",
        ),
    ],
    hints=[
        "Print `X.index` for a table whose second row has a gap.",
        "`pd.Series(model.labels_)` numbers its entries 0, 1, 2 and so on. Whose rows are they?",
    ],
    explanation="`labels_` is a plain array in the order of `X`. Without `index=X.index`, every "
    "label after the first dropped row lands on the wrong row, and no error tells you.",
)


def gower_of_the_two_pairs() -> str:
    table = pd.DataFrame(
        {"age": [20, 50, 20, 70], "income": [30, 60, 30, 130], "town": ["A", "A", "B", "B"]}
    )
    model = cl.PAM(4, metric="gower").fit(table)  # each row is its own medoid
    _, to_ben, to_cleo, _ = model.transform(table)[:, model.labels_[0]]
    return "Ben" if to_ben < to_cleo else "Cleo"


nearer = Prediction(
    worked=gower_of_the_two_pairs,
    choices=["Ben", "Cleo"],
    mistakes=[Mistake("Cleo", "Cleo differs in one column only, but that one scores a full 1.")],
    hints=["Divide each difference by its column's range. A different town scores 1."],
    explanation="Ben scores (30/50 + 30/100 + 0) / 3 = 0.30 and Cleo (0 + 0 + 1) / 3 = 0.33. "
    "Thirty years and twice the income count for less than another town.",
)
