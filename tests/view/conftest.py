import pytest

from support.views import capture


@pytest.fixture
def of(tmp_path_factory):
    """of("ring") is the arguments for a capture of tests/apps/views."""
    return lambda kind: capture(tmp_path_factory, kind)
