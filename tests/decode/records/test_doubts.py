"""The ELF's code shows which text records, and which hook addresses, are damaged."""
import json
import re

import pytest

from support.firmware import run_app
from support.project import run


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    return run_app(tmp_path_factory.mktemp("text"), "demo", CONFIG_TRACE="y")


def arcs(firmware, log):
    done = run("fwtrace", "graph", "--json", "-e", firmware.elf, "-", input=log)
    found = {(arc["caller"], arc["callee"]): arc["calls"] for arc in json.loads(done.stdout)}
    return found, done.stderr


@pytest.mark.parametrize("step", [-2, 0x100000])
def test_a_caller_that_is_no_call_site_makes_no_arc(text, step):
    clean, notes = arcs(text, text.console)
    assert notes == ""
    callee, caller = re.findall(r"~(\w+)\((\w+)\)", text.console)[0]
    found, notes = arcs(text, text.console + f"~{callee}(0x{int(caller, 16) + step:08x})\n")
    assert found == clean and "no call site in the ELF; 1 call lost" in notes


@pytest.mark.parametrize("offset", [0, 0x07f00000])
def test_a_damaged_hook_does_not_outvote_the_build_id(text, offset):
    clean, _ = arcs(text, text.console)
    moved = re.sub(r"(?:(?<=0x)|(?<=hook=))0[0-9a-f]{7}",
                   lambda found: f"{int(found[0], 16) + offset:08x}", text.console)
    moved = re.sub(r" sum=\w+", "", moved)
    assert arcs(text, moved) == (clean, "")
    for digit in 0x10, 0x200, 0x400000:
        damaged = re.sub(r"(?<=hook=)\w+", lambda hook: f"{int(hook[0], 16) ^ digit:08x}",
                         moved, count=1)
        found, notes = arcs(text, damaged)
        assert found == clean and "damaged hook=" in notes
