import pytest

from tests.sheets import coupling


@pytest.fixture
def experiment(sqlite_lab):
    return coupling.create(sqlite_lab)


@pytest.fixture
def plain(sqlite_lab):
    """With `x` and `y`, and no units."""
    return sqlite_lab.create()
