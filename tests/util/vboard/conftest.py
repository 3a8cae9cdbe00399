import pytest

from support.firmware import build_app
from support.project import made_once


@pytest.fixture(scope="session")
def image(tmp_path_factory):
    """image(board) is the build directory of tests/apps/vboard_poke, shared by all workers."""
    def build(board):
        return made_once(tmp_path_factory, f"vboard-{board}",
                         lambda path: build_app(path, "vboard_poke", board, OPT="-O2"))
    return build
