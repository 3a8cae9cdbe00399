import fcntl

import pytest

from support.firmware import build_app


@pytest.fixture(scope="session")
def image(tmp_path_factory, worker_id):
    """Gives the directory of the register-poking app for a board. All workers share one build."""
    root = tmp_path_factory.getbasetemp()
    root = root if worker_id == "master" else root.parent

    def build(board):
        directory = root / f"vboard-{board}"
        with open(root / f"vboard-{board}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (directory / "firmware.bin").exists():
                build_app(directory, "vboard_poke", board, OPT="-O2")
        return directory
    return build
