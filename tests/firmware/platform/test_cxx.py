"""C++ apps, through `make run`."""
import json

import pytest

from support.project import run


@pytest.mark.parametrize("board", ["mps2-an385", "zynq7000", "armv9-generic", "riscv-virt"])
def test_a_cxx_app_runs(make_for, board):
    assert make_for(board, "run", "cxx").console.splitlines() == [
        "hook", "constructed", "area 29", "destroyed", "firmware: exit status 0"]


def test_a_cxx_app_is_traced(make_for):
    firmware = make_for("rp2350", "run", "cxx", CONFIG_TRACE_ETM="y")
    rows = json.loads(run("fwtrace", "report", "--json", "-e", firmware.elf, firmware.log).stdout)
    assert {row["function"]: row["calls"] for row in rows}["Square::area"] == 3
