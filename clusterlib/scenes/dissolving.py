"""The quiz question that the greedy start of k-means and greedy FOREL-2 share."""

from collections.abc import Collection

import numpy as np

from clusterlib.core.words import amount
from clusterlib.scenes.base import Question


def which_dissolves(
    losses: np.ndarray, numbers: np.ndarray, on_show: Collection[int], cost_name: str
) -> Question | None:
    """Ask which centre goes next, if the centres `on_show` offer a fair choice."""
    dropped, *others = np.argsort(losses, kind="stable")
    # Two centres that share a cluster lose about the same, so only clear rivals are offered.
    rivals = [c for c in others if losses[c] > 2 * losses[dropped] > 0]
    offered = sorted([dropped, *rivals[:: len(rivals) // 3 + 1]], key=numbers.__getitem__)
    if not rivals or not all(numbers[c] in on_show for c in offered):
        return None
    rises = ", ".join(f"{amount(losses[c], 3)} without centre {numbers[c]}" for c in offered)
    return Question(
        "One of these centres is dissolved next. Which would be missed least?",
        [f"Centre {numbers[c]}" for c in offered],
        f"Centre {numbers[dropped]}",
        f"{cost_name} would rise by {rises}.",
    )
