import pytest

from tests.llm_server import llm_server


@pytest.fixture
def server():
    with llm_server() as server:
        yield server
