"""Is FOREL-2 more accurate, more stable and faster than k-means at telling production lots apart?

This repeats the experiment of Ahmatshin and Kazakovtsev on simulated lots and on real labelled
tables, with time budgets of 0.01, 0.1 and 1 s in place of their 1, 10 and 60 s.
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import clusterlib as cl
from benchmarks.harness import store
from clusterlib.core.estimator import Run
from clusterlib.methods.dissolve import dissolve
from clusterlib.methods.forel.greedy import recentre
from clusterlib.methods.forel.steps import Choice

BUDGETS, PAPER_BUDGETS = (0.01, 0.1, 1.0), (1.0, 10.0, 60.0)
# The longest budget goes only to the paper's own comparison: these methods, on the lots.
MAIN_METHODS = ("FOREL-2, halving", "FOREL-2, greedy", "k-means, plain", "k-means, greedy")


class RandomCentres(cl.Forel2):
    """The control: greedy FOREL-2 with 4k + 12 random rows in place of the spheres' centres."""

    def _search(self, problem, rng, best_cost, tracing):
        table, k = problem.table, self.n_clusters
        centres = table.values[table.random_rows(4 * k + 12, rng)]
        for drop in dissolve(table.values, table.weights, centres, k, squared=False):
            centres = drop.after
        for _ in range(2):  # as FOREL-2 does: once to score a radius, and once more to finish
            centres, labels, cost = yield from recentre(table, centres, 1)
        return Run((Choice(np.nan, np.nan, centres, cost), labels), cost, 1)


def methods(k: int) -> dict:
    return {
        "FOREL-2, halving": cl.Forel2(k, search="halving"),
        "FOREL-2, greedy": cl.Forel2(k),
        "control: random centres": RandomCentres(k, n_init=10),  # FOREL-2 tries many radii
        "k-means, plain": cl.KMeans(k, init="random", n_init=1),
        "k-means, greedy": cl.KMeans(k),
        "medoids (CLARANS)": cl.CLARANS(k, n_init=1),
    }


def lots(seed: int = 0) -> Iterator[tuple[str, str, np.ndarray, pd.Series]]:
    for device in ("amplifier", "regulator"):
        chips = cl.datasets.simulate_lots(device, thin=4, random_state=seed)
        scalers = {
            "standard deviation": StandardScaler(),
            "limits": cl.LimitScaler(chips.limits["low"], chips.limits["high"]),
        }
        for scaling, scaler in scalers.items():
            yield f"simulated {device}s", scaling, scaler.fit_transform(chips.X), chips.y


def real_tables() -> Iterator[tuple[str, str, np.ndarray, pd.Series]]:
    for name in ("wine", "breast_cancer", "digits"):
        data = cl.datasets.load(name)
        yield name, "range", MinMaxScaler().fit_transform(data.X), data.y


def repeated_runs(budgets: tuple[float, ...], runs: int, n_jobs: int) -> pd.DataFrame:
    """The paper's table for each data set and budget. A budget of 0 is a single fit."""
    tables = {}
    for name, scaling, X, y in (*lots(), *real_tables()):
        for budget in (0, *budgets):
            models = methods(y.nunique())
            if budget >= max(*budgets, 1):
                if not name.startswith("simulated"):
                    continue
                models = {method: models[method] for method in MAIN_METHODS}
            table = cl.compare(models, X, y, runs, budget or None, n_jobs)
            tables[name, scaling, budget] = table.drop("seconds") if budget else table
            print(f"\n{name}, scaled by {scaling}, {f'{budget} s' if budget else 'one fit'}")
            print(table.loc["adjusted_rand"].drop(columns="cv").round(3).to_string(), flush=True)
    return pd.concat(tables, names=["data", "scaling", "budget"]).reset_index()


def fresh_lots(n_simulations: int) -> pd.DataFrame:
    """One fit of each method on newly simulated lots, since any one set may favour one by luck."""
    runs = pd.concat(
        cl.compare(methods(4), X, y, 1, random_state=seed, summary=False).assign(simulation=seed)
        for seed in range(1, n_simulations + 1)
        for _, _, X, y in lots(seed)
    )
    by_simulation = runs.groupby(["simulation", "model"], sort=False)
    return by_simulation[["rand", "adjusted_rand"]].mean().reset_index()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--jobs", type=int, default=2, help="worker processes")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--budgets", type=float, nargs="+", default=BUDGETS, help="in seconds")
    choice.add_argument("--paper-budgets", action="store_true", help="takes about 12 CPU hours")
    options = parser.parse_args()
    budgets = PAPER_BUDGETS if options.paper_budgets else tuple(options.budgets)
    name = "forel_paper_budgets" if options.paper_budgets else "forel"
    store("forel_fresh_lots", fresh_lots(50))
    store(name, repeated_runs(budgets, options.runs, options.jobs))


if __name__ == "__main__":
    main()
