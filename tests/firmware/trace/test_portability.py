"""The runtime in other people's builds: their compilers, CMake, a vendor's project, a PC."""
import itertools
import shutil

import pytest

from support.project import ROOT, run
from support.tracer import arcs_of, ask, rows_of

RUNTIME = ROOT / "firmware" / "trace"
WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wshadow", "-Wundef", "-Wcast-align", "-pedantic"]

# The flags for GCC, and for Clang.
TARGETS = {
    "m0": ("arm-none-eabi-gcc -mthumb -mcpu=cortex-m0", "--target=thumbv6m-none-eabi"),
    "m4": ("arm-none-eabi-gcc -mthumb -mcpu=cortex-m4", "--target=thumbv7em-none-eabi"),
    "m23": ("arm-none-eabi-gcc -mthumb -mcpu=cortex-m23", "--target=thumbv8m.base-none-eabi"),
    "m33": ("arm-none-eabi-gcc -mthumb -mcpu=cortex-m33", "--target=thumbv8m.main-none-eabi"),
    "a32": ("arm-none-eabi-gcc -marm -mcpu=cortex-a7", "--target=armv7a-none-eabi"),
    "a64": ("aarch64-linux-gnu-gcc -fno-pie", "--target=aarch64-none-elf"),
    "x86": ("gcc -m32 -fno-pie", "--target=i386-none-elf"),
    "x86-64": ("gcc -fno-pie", "--target=x86_64-none-elf"),
}
CLOCKS = {"m0": "SYSTICK", "m4": "DWT", "m23": "SYSTICK", "m33": "DWT", "a32": "GENERIC",
          "a64": "GENERIC"}
MODES = {
    "ring": ["RING=1", "RING_RETAINED=1", "TASKS=4"],
    "text": ["TASKS=2"],
    "count": ["COUNT=1"],
    "recorder": ["RING=1", "RING_FLIGHT_RECORDER=1", "CORES=2"],
}
LANGUAGES = {"c": ["-x", "c", "-std=c99"], "c++": ["-x", "c++", "-std=c++11", "-fno-exceptions"]}


def builds(target, compiler):
    """The ring in C, and a sample of the rest that covers each mode in both languages."""
    turn = 2 * list(TARGETS).index(target) + (compiler == "clang")
    others = list(itertools.product(MODES, LANGUAGES, ("-O0", "-O2")))
    return [("ring", "c", "-Os"), others[turn * 7 % len(others)]]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("target", TARGETS)
def test_it_builds_without_warnings_or_a_c_library(tmp_path, target, compiler):
    command = TARGETS[target][0].split() if compiler == "gcc" else ["clang", TARGETS[target][1]]
    whole = tmp_path / "whole.c"
    whole.write_text("".join(f'#include "{path}"\n' for path in sorted(RUNTIME.glob("*.c"))))
    for mode, language, level in builds(target, compiler):
        if (target, compiler, language) == ("a64", "gcc", "c++"):
            language = "c"  # that g++ is not among the packages
        options = MODES[mode] + ([f"CLOCK_{CLOCKS[target]}=1"] if target in CLOCKS else [])
        run(*command, *LANGUAGES[language], level, "-ffreestanding", "-finstrument-functions",
            *WARNINGS, "-DCONFIG_TRACE=1", *(f"-DCONFIG_TRACE_{option}" for option in options),
            "-c", whole, "-o", tmp_path / "whole.o")
        needed = run("llvm-nm", "-u", "-j", tmp_path / "whole.o").stdout.split()
        assert [name for name in needed if not name.startswith(
            ("fwtrace_port_", "__build_id_", "__aeabi_uidiv", "__aeabi_unwind"))] == []


def test_a_clock_that_cannot_work_is_refused():
    result = run(*TARGETS["m0"][0].split(), "-DCONFIG_TRACE=1", "-DCONFIG_TRACE_RING=1",
                 "-DCONFIG_TRACE_CLOCK_DWT=1", "-fsyntax-only", RUNTIME / "fwtrace_ring.c",
                 status=1)
    assert "no DWT cycle counter" in result.stderr


def test_a_cmake_project_in_cxx_on_this_machine(tmp_path):
    run("cmake", "-S", ROOT / "tests/firmware/trace/cmake", "-B", tmp_path,
        "-DCMAKE_C_COMPILER=clang", "-DCMAKE_CXX_COMPILER=g++")
    run("cmake", "--build", tmp_path)
    program, log = tmp_path / "traced", tmp_path / "log"
    log.write_text(run(program).stdout)

    found = arcs_of(log, program)
    assert (found["main", "Motor::step"], found["Motor::step", "settle"]) == (1000, 1000)
    rows = rows_of(log, program)
    assert "read_clock" not in rows
    assert rows["settle"]["self"] == 1000 * 70_000


def test_the_vendor_project_takes_only_the_two_directories(tmp_path):
    project = shutil.copytree(ROOT / "examples" / "vendor-project", tmp_path / "project",
                              ignore=shutil.ignore_patterns("build"))
    for name in ("trace", "coresight"):
        shutil.copytree(ROOT / "firmware" / name, project / "fwtrace" / name)
    run("make", "-C", project, "FWTRACE_ROOT=fwtrace")
    elf, log = project / "build" / "blinky.elf", tmp_path / "serial.log"
    log.write_text(run("fwtrace-vboard", "--board", "stm32h743", "--strict", elf).stdout)

    assert "VFP registers" in run("readelf", "-A", elf).stdout
    assert "filter ok" in log.read_text() and " id=" not in log.read_text()
    assert ask("info", log, elf, "--use", "records")["gaps"] == 0
    assert arcs_of(log, elf, "--use", "records") == {
        ("main", "Application"): 1,
        ("Application", "HAL_Delay"): 1,
        ("interrupt_root", "SysTick_Handler"): 5,
        ("SysTick_Handler", "HAL_IncTick"): 5,
        ("Application", "Filter_Run"): 1,
        ("Filter_Run", "Filter_Step"): 10,
    }
    assert arcs_of(log, elf, "--use", "trace")["Filter_Run", "Filter_Step"] == 10
