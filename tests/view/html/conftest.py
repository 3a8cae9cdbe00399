import pytest

from support.project import made_once
from support.toy_kernel import build_kernel, record_boots


@pytest.fixture
def rtos(tmp_path_factory, tmp_path):
    """rtos(boot, ...) is the arguments for a capture of those boots of the toy kernel."""
    elf = made_once(tmp_path_factory, "toy-kernel", build_kernel) / "kernel"
    return lambda *boots: record_boots(elf, tmp_path / "serial.log", *boots)
