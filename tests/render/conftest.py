import pytest

from symbayes import catalogue, derive


@pytest.fixture(scope="session")
def derivations():
    return [derive(name) for name in catalogue()]
