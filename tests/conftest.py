import os
from pathlib import Path

import pytest
from hypothesis import settings

# Seeded and quick. There is no deadline, because a first call compiles its kernels.
settings.register_profile("clusterlib", derandomize=True, deadline=None, max_examples=40)
settings.load_profile("clusterlib")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public benchmark sets, which the project may not redistribute."""
    folder = os.environ.get("CLUSTERLIB_REFERENCE_DATA")
    if not folder:
        pytest.skip("set CLUSTERLIB_REFERENCE_DATA to the folder of reference sets")
    return Path(folder)
