import pytest

from support.firmware import make


@pytest.fixture(scope="session")
def make_for(tmp_path_factory):
    """make(), for a board or "BOARD+thumb". Tests share its output directory, to compile less."""
    def make_for(target, goal, app, **options):
        board, _, thumb = target.partition("+")
        if thumb:
            options["CONFIG_THUMB"] = "y"
        directory = tmp_path_factory.getbasetemp() / f"platform-{target}"
        return make(goal, directory, app, board, **options)
    return make_for
