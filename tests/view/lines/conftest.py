import pytest

from support.firmware import run_app


@pytest.fixture(scope="session")
def profiled(tmp_path_factory):
    """tests/apps/profiled, traced in full. create_gcov cannot read DWARF 5."""
    return run_app(tmp_path_factory.mktemp("profiled"), "profiled", "zynqmp", OPT="-O2 -gdwarf-4",
                   CONFIG_TRACE_ETM="y")


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """The same app with function records, which have no time."""
    return run_app(tmp_path_factory.mktemp("recorded"), "profiled", CONFIG_TRACE="y")
