"""The bundled tables are what data/README.md says, and simulated lots have the paper's shape."""

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import clusterlib as cl
from clusterlib.core.paths import DATA


@pytest.mark.parametrize("name", cl.datasets.NAMES)
def test_each_table_is_as_its_credit_page_says(name):
    found = cl.datasets.load(name)
    page = (DATA / "README.md").read_text(encoding="utf-8")
    assert f"| `{name}` | {len(found.X):,} × {found.X.shape[1]}," in page
    assert found.y.name in found.table
    assert found.y.name not in found.X
    assert found.y.notna().all()
    assert found.credit in repr(found)


def test_question_marks_are_missing_and_the_word_none_is_not():
    assert cl.datasets.load("votes").X.isna().sum().sum() == 392
    assert cl.datasets.load("credit").X.notna().all(axis=None)
    assert cl.datasets.load("soybean4").y.value_counts().tolist() == [20] * 4


def test_unknown_names_list_the_known():
    with pytest.raises(ValueError, match="'iris'.*wine"):
        cl.datasets.load("iris")
    with pytest.raises(ValueError, match="No results are stored as"):
        cl.datasets.results("../votes")


@pytest.mark.parametrize(
    ("device", "n", "thinned"), [("amplifier", 807, 201), ("regulator", 532, 132)]
)
def test_simulated_lots(device, n, thinned):
    lots, few = cl.datasets.simulate_lots(device), cl.datasets.simulate_lots(device, thin=4)
    assert (lots.X.shape, few.X.shape) == ((n, 18), (thinned, 18))
    assert len(few.table.merge(lots.table)) == thinned
    assert lots.y.value_counts().nunique() == 4
    assert "Simulated" in repr(lots)
    out_of_limits = (lots.X.lt(lots.limits["low"]) | lots.X.gt(lots.limits["high"])).any(axis=1)
    assert 0 < out_of_limits.mean() < 0.02
    assert_frame_equal(lots.table, cl.datasets.simulate_lots(device).table)
    assert not np.allclose(
        lots.X.mean(), cl.datasets.simulate_lots(device, random_state=1).X.mean()
    )
