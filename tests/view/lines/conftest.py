import pytest

from support.firmware import Firmware, run_app
from support.project import made_once


def run_once(tmp_path_factory, name, *board, **options):
    directory = made_once(tmp_path_factory, name,
                          lambda path: run_app(path, "profiled", *board, **options))
    return Firmware(directory, 0, "", "")


@pytest.fixture(scope="session")
def profiled(tmp_path_factory):
    """tests/apps/profiled, traced in full. create_gcov cannot read DWARF 5."""
    return run_once(tmp_path_factory, "lines-profiled", "zynqmp", OPT="-O2 -gdwarf-4",
                    CONFIG_TRACE_ETM="y")


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """The same app with function records, which have no time."""
    return run_once(tmp_path_factory, "lines-recorded", CONFIG_TRACE="y")
