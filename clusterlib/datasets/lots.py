"""Simulated test measurements of integrated circuits from four production lots.

Five hidden properties of the process (transistor gain, sheet resistance, capacitance, junction
voltage, leakage) shift from lot to lot, and by half as much from chip to chip within a lot. Each
measured parameter follows the properties that it physically depends on, plus noise of its own.
Offsets come from chance mismatch inside a chip, so they say nothing about the lot.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from clusterlib.datasets.dataset import Dataset

LOT_SPREAD = 2.0  # between lots, in units of the spread between the chips of one lot
FAULTY_SHARE = 0.02
FAULT_SIZE = (6.0, 12.0)  # how far a fault moves a parameter, in units of its spread


class _Parameter(NamedTuple):
    name: str
    typical: float
    spread: float  # standard deviation within a lot; of the logarithm, if skewed
    low: float
    high: float
    follows: tuple[float, ...]  # correlation within a lot with each hidden property
    skewed: bool = False


# fmt: off
_AMPLIFIER: list[tuple] = [
    #                      typical spread  low  high    gain  res.  cap. junc. leak
    ("supply_pos_mA",         1.70, 0.060,  1.0,  2.8, ( 0.2, -0.9,  0.0,  0.2, 0.0)),
    ("supply_neg_mA",         1.68, 0.060,  1.0,  2.8, ( 0.2, -0.9,  0.0,  0.2, 0.0)),
    ("offset_mV",             0.00, 0.800, -5.0,  5.0, ( 0.0,  0.0,  0.0,  0.0, 0.0)),
    ("offset_drift_uV_K",     0.00, 3.000,  -20,   20, ( 0.0,  0.0,  0.0,  0.0, 0.0)),
    ("bias_pos_nA",           80.0, 0.120,    0,  250, (-0.8, -0.4,  0.0,  0.0, 0.1), True),
    ("bias_neg_nA",           80.0, 0.120,    0,  250, (-0.8, -0.4,  0.0,  0.0, 0.1), True),
    ("offset_current_nA",     0.00, 6.000,  -50,   50, ( 0.0,  0.0,  0.0,  0.0, 0.0)),
    ("gain_dB",              106.0, 1.000,   94,  118, ( 0.8,  0.3,  0.0,  0.0, 0.0)),
    ("common_mode_dB",        92.0, 2.500,   75,  115, ( 0.4,  0.0,  0.0,  0.0, 0.0)),
    ("supply_reject_dB",      96.0, 2.500,   77,  115, ( 0.4,  0.2,  0.0,  0.0, 0.0)),
    ("bandwidth_kHz",       1000.0, 35.00,  700, 1400, ( 0.1, -0.5, -0.8,  0.0, 0.0)),
    ("slew_rise_V_us",        0.60, 0.025,  0.3,  0.9, ( 0.0, -0.6, -0.7,  0.0, 0.0)),
    ("slew_fall_V_us",        0.55, 0.025,  0.3,  0.9, ( 0.0, -0.6, -0.7,  0.0, 0.0)),
    ("swing_high_V",          13.9, 0.040,   13,   15, ( 0.2,  0.0,  0.0, -0.8, 0.0)),
    ("swing_low_V",          -13.4, 0.050,  -15,  -12, (-0.2,  0.0,  0.0,  0.8, 0.0)),
    ("short_circuit_mA",      25.0, 1.000,   10,   40, ( 0.2, -0.7,  0.0,  0.5, 0.0)),
    ("noise_nV",              23.0, 0.080,    0,   45, (-0.3,  0.4,  0.0,  0.0, 0.4), True),
    ("leakage_nA",            2.00, 0.250,    0,   20, ( 0.0,  0.0,  0.0, -0.2, 0.9), True),
]
_REGULATOR: list[tuple] = [
    ("output_V",             5.000, 0.015,  4.8,  5.2, ( 0.0,  0.1,  0.0,  0.7, 0.0)),
    ("output_hot_V",         4.980, 0.018, 4.75, 5.25, ( 0.0,  0.1,  0.0,  0.7, -0.3)),
    ("output_cold_V",        5.010, 0.018, 4.75, 5.25, ( 0.1,  0.1,  0.0,  0.7, 0.0)),
    ("reference_mV",        1250.0, 3.000, 1220, 1280, ( 0.0, -0.2,  0.0,  0.9, 0.0)),
    ("drift_ppm_K",           0.00, 12.00,  -80,   80, ( 0.0,  0.0,  0.0,  0.0, 0.0)),
    ("error_offset_mV",       0.00, 0.600, -4.0,  4.0, ( 0.0,  0.0,  0.0,  0.0, 0.0)),
    ("line_regulation_mV",    4.00, 0.150,    0,   25, (-0.7,  0.0,  0.0,  0.0, 0.1), True),
    ("load_regulation_mV",    12.0, 0.120,    0,   50, (-0.7,  0.4,  0.0,  0.0, 0.0), True),
    ("quiescent_mA",          4.20, 0.130,  2.5,  6.0, ( 0.0, -0.9,  0.0,  0.2, 0.0)),
    ("ground_loaded_mA",      5.60, 0.200,  3.0,  8.5, (-0.6, -0.7,  0.0,  0.0, 0.0)),
    ("dropout_V",             1.80, 0.030,  1.4,  2.2, (-0.3,  0.4,  0.0,  0.7, 0.0)),
    ("current_limit_mA",    1500.0, 50.00, 1000, 2200, ( 0.2, -0.7,  0.0,  0.5, 0.0)),
    ("ripple_reject_dB",      74.0, 1.500,   62,   90, ( 0.6,  0.0, -0.4,  0.0, 0.0)),
    ("start_up_us",           60.0, 2.500,   30,  100, ( 0.0,  0.6,  0.7,  0.0, 0.0)),
    ("recovery_us",           12.0, 0.600,    5,   20, (-0.2,  0.5,  0.7,  0.0, 0.0)),
    ("shutdown_C",           165.0, 2.000,  145,  185, ( 0.0,  0.3,  0.0,  0.6, 0.0)),
    ("noise_uV",              40.0, 0.080,    0,   90, (-0.3,  0.4,  0.0,  0.0, 0.4), True),
    ("leakage_uA",            0.50, 0.250,    0,    5, ( 0.0,  0.0,  0.0, -0.2, 0.9), True),
]
# fmt: on
_DEVICES = {
    "amplifier": (_AMPLIFIER, (268, 221, 186, 132)),
    "regulator": (_REGULATOR, (177, 150, 121, 84)),
}


def simulate_lots(device: str = "amplifier", *, thin: int = 1, random_state: int = 0) -> Dataset:
    """Simulate 18 test measurements of chips from four production lots of unequal size.

    The shape follows the experiment of Ahmatshin and Kazakovtsev, whose data is not public. The
    parameters and their values are ours. About 2% of the chips have a fault in two parameters.

    Parameters
    ----------
    device : {"amplifier", "regulator"}
        807 operational amplifiers, or 532 voltage regulators.
    thin : int
        Keep every `thin`-th chip of each lot. With 4, that leaves 201 or 132.
    random_state : int
        Each seed gives four new lots, which may lie closer together or farther apart.

    Returns
    -------
    Dataset
        The chips in random order. ``limits`` holds each parameter's specification limits.
    """
    if device not in _DEVICES:
        raise ValueError(f"device must be 'amplifier' or 'regulator', not {device!r}.")
    parameters, sizes = _DEVICES[device]
    if not 1 <= thin <= min(sizes):
        raise ValueError(f"thin must be from 1 to {min(sizes)}, the smallest lot, not {thin}.")
    # RandomState, unlike Generator, promises the same numbers in every NumPy version.
    rng = np.random.RandomState([random_state, list(_DEVICES).index(device)])
    lot = np.repeat(np.arange(len(sizes)), sizes)
    spec = pd.DataFrame([_Parameter(*row) for row in parameters]).set_index("name")
    spec = spec.rename_axis(None)
    X = pd.DataFrame(_measure(spec, lot, rng), columns=spec.index)

    place_in_lot = np.concatenate([np.arange(1, size + 1) for size in sizes])
    order = rng.permutation(len(lot))
    kept = order[place_in_lot[order] % thin == 0]
    X = X.iloc[kept].reset_index(drop=True)
    y = pd.Series([f"lot {number + 1}" for number in lot[kept]], name="lot")
    return Dataset(
        f"Simulated test measurements of {device} chips",
        "simulated by clusterlib",
        X.assign(lot=y),
        X,
        y,
        spec[["low", "high"]].astype(float),
    )


def _measure(spec: pd.DataFrame, lot: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    follows = np.array(spec["follows"].tolist())
    n_parameters, n_hidden = follows.shape
    hidden = LOT_SPREAD * rng.standard_normal((lot.max() + 1, n_hidden))[lot]
    hidden += rng.standard_normal(hidden.shape)
    own_noise = np.sqrt(1 - (follows**2).sum(axis=1))
    scores = hidden @ follows.T + own_noise * rng.standard_normal((len(lot), n_parameters))

    for chip in rng.choice(len(lot), round(FAULTY_SHARE * len(lot)), replace=False):
        hit = rng.choice(n_parameters, 2, replace=False)
        scores[chip, hit] += rng.choice([-1, 1], 2) * rng.uniform(*FAULT_SIZE, 2)

    typical, spread, skewed = (spec[name].to_numpy() for name in ("typical", "spread", "skewed"))
    values = typical + spread * scores
    values[:, skewed] = typical[skewed] * np.exp(spread[skewed] * scores[:, skewed])
    return values.round(4)
