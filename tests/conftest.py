import matplotlib
import pytest
from hypothesis import settings
from workloads import planted

matplotlib.use("Agg")
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture
def X():
    """An ordinary sample: a coalition of four and four followers."""
    return planted(8, 2, 200, 0.1)[0]
