import pytest

from support.hardware_trace import run_script, work_image


@pytest.fixture
def image(tmp_path_factory):
    """image(board) is the ELF file of tests/apps/etm_work."""
    return lambda board: work_image(tmp_path_factory, board)


@pytest.fixture
def on_board(tmp_path, image):
    """on_board(board, script, *flags) runs that app. Tracing is on when its main() starts."""
    return lambda board, *arguments, **options: run_script(tmp_path, image(board), board,
                                                           *arguments, **options)
