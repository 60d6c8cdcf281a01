import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

import clusterlib as cl

TABLE = pd.DataFrame({"volts": [1.0, 6.0], "amps": [25.0, 10.0]})
SCALED = [[0.2, 0.75], [1.2, 0.0]]


@pytest.mark.parametrize(
    ("low", "high"),
    [
        ([0, 10], [5, 30]),
        ({"amps": 10, "volts": 0}, pd.Series({"ohms": 1, "amps": 30, "volts": 5})),
        (pd.Series([0, 10]), np.array([5, 30])),
    ],
)
def test_limits_become_0_and_1_and_nothing_is_clipped(low, high):
    scaler = cl.LimitScaler(low, high).set_output(transform="pandas")
    scaled = scaler.fit_transform(TABLE)
    pd.testing.assert_frame_equal(scaled, pd.DataFrame(SCALED, columns=TABLE.columns))
    np.testing.assert_allclose(scaler.inverse_transform(scaled), TABLE)


@pytest.mark.parametrize(
    ("low", "high", "message"),
    [
        ([0, 30], [5, 30], "'amps' has low=30 and high=30"),
        (0, [5, np.nan], "'amps'.*finite"),
        ({"volts": 0}, 50, r"no limit for the columns \['amps'\]"),
        ([0, 1, 2], 50, "2 columns"),
        ("none", 50, "low must hold numbers"),
    ],
)
def test_bad_limits(low, high, message):
    with pytest.raises(ValueError, match=message):
        cl.LimitScaler(low, high).fit(TABLE)


def test_reordered_columns_are_refused():
    with pytest.raises(ValueError, match="columns differ"):
        cl.LimitScaler(0, 50).fit(TABLE).transform(TABLE[["amps", "volts"]])


def test_it_is_a_scikit_learn_transformer():
    check_estimator(cl.LimitScaler(-1, 5), on_skip=None)
