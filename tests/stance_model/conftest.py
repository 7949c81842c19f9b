import pytest

from tests.stance_model.tiny import tiny_stance_model


@pytest.fixture(scope="session")
def stance_model(tmp_path_factory):
    return tiny_stance_model(tmp_path_factory.mktemp("stance"))
