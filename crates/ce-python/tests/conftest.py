import provider
import pytest


@pytest.fixture(scope="session")
def server():
    return provider.serve()
