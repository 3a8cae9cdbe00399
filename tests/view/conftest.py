import pytest

from support.browser import browser_or_skip
from support.views import capture


@pytest.fixture
def of(tmp_path_factory):
    """of("ring") is the arguments for a capture of tests/apps/views."""
    return lambda kind: capture(tmp_path_factory, kind)


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with browser_or_skip(tmp_path_factory.mktemp("chromium")) as opened:
        yield opened
