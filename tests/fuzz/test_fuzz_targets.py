"""Every fuzz target, without libFuzzer: the cases that it has found, and a few seeded mutants."""
import pytest

from fuzz import seeds
from support import itm
from support.captures import (A64_BASE, ETM3_E, ETM3_N, ETM3_SYNC, a64_trace, etm3_branch,
                              etm3_isync, frames)
from support.perf_files import ETM4, formatted, info, mmap2, perf_file
from support.project import BUILD, ROOT, run
from support.traces import A7, A15, A53, CODE_ADDRESS, ETE, assemble, write_snapshot

RUNS = 1000
CASES = sorted((ROOT / "tests/fuzz/cases").glob("*/*"))
LOOP = "mov {0}0, #3; 1: bl 2f; {1} 1b; b .; 2: sub {0}0, {0}0, #1; {2}"
PTM_ISYNC = b"\x08" + CODE_ADDRESS.to_bytes(4, "little") + b"\x21"


def replay(target, rounds, files, folder):
    """If this fails, the input that did it is the file `last` that the command names."""
    return int(run(BUILD / "tests/fuzz/replay", target, rounds, folder / "last", *files, cwd=ROOT,
                   env={"TMPDIR": str(folder)}).stdout)


@pytest.fixture(scope="module")
def seed_folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("captures")
    a64 = assemble(made, "a64", LOOP.format("x", "cbnz x0,", "ret"))
    a32 = assemble(made, "a32", LOOP.format("r", "bne", "bx lr"))
    back = etm3_branch(CODE_ADDRESS + 8)
    etm3 = ETM3_SYNC + etm3_isync(CODE_ADDRESS) + ETM3_E + (ETM3_E * 3 + back + ETM3_E) * 9 + ETM3_N
    etm4 = a64_trace(CODE_ADDRESS) * 4
    write_snapshot(made / "etm3", A7, etm3, a32)
    write_snapshot(made / "ptm", A15, ETM3_SYNC + PTM_ISYNC + (b"\x84" + back + b"\x84") * 9, a32)
    write_snapshot(made / "ete", ETE, etm4, a64)
    write_snapshot(made / "etm4", A53, frames((0x10, etm4), (0x11, etm4)), a64, (0x10, 0x11), True)
    for name, stream in itm.EXAMPLES.items():
        itm.write_snapshot(made / name, stream)
    perf_file(made, info(ETM4) + mmap2(1, A64_BASE, "/dump.elf") + formatted(a64_trace()))

    folder = tmp_path_factory.mktemp("seeds")
    for source in (made, ROOT / "tests/fixtures"):
        seeds.save(seeds.harvest(source), folder)
    return folder


@pytest.mark.parametrize("target", seeds.TARGETS)
def test_mutants(seed_folder, tmp_path, target):
    files = sorted((seed_folder / target).iterdir())
    assert replay(target, RUNS // len(files), files, tmp_path) > RUNS


@pytest.mark.parametrize("case", CASES, ids=[f"{c.parent.name}/{c.name}" for c in CASES])
def test_found_case(tmp_path, case):
    assert replay(case.parent.name, 0, [case], tmp_path) == 1
