"""The record of a fit: its steps, in order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from clusterlib.core.estimator import Clusterer
    from clusterlib.core.table import Table


@dataclass(frozen=True, kw_only=True, eq=False)
class Step:
    """One decision of a search. Each method adds its centres and the numbers behind the decision.

    Attributes
    ----------
    kind : str
        What happened, such as ``"assign"`` or ``"accept"``.
    run : int
        The restart that the step belongs to, counted from 0.
    """

    kind: str
    run: int = 0

    @property
    def caption(self) -> str:
        """The decision in words, with its numbers."""
        raise NotImplementedError

    @property
    def is_key(self) -> bool:
        """Whether the stepper's jump to the next key event stops here."""
        return False


class Trace(Sequence[Any]):
    """The steps of one fit, as returned by ``model.trace(X)``.

    Attributes
    ----------
    model : estimator
        A fitted copy of the model that was traced.
    table : Table
        The checked rows that the search saw.
    """

    def __init__(self, model: Clusterer, table: Table, steps: Sequence[Step]) -> None:
        self.model: Any = model
        self.table = table
        self._steps = tuple(steps)

    @property
    def labels(self) -> np.ndarray:
        """The labels at the end, equal to ``fit(X).labels_``."""
        return self.model.labels_

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Any]: ...
    def __getitem__(self, index: int | slice) -> Any:
        return self._steps[index]

    def __len__(self) -> int:
        return len(self._steps)

    def __repr__(self) -> str:
        return f"<Trace of {type(self.model).__name__}: {len(self)} steps>"

    def to_frame(self) -> pd.DataFrame:
        """Return a row per step, with its numbers and its caption."""
        rows = []
        for step in self._steps:
            values = {field.name: getattr(step, field.name) for field in fields(step)}
            rows.append({name: value for name, value in values.items() if np.isscalar(value)})
        frame = pd.DataFrame(rows).rename_axis("step")
        return frame.assign(caption=[step.caption for step in self._steps])
