"""The runtime in other people's builds: their compilers, CMake, a vendor's project, a PC."""
import itertools
import shutil

import pytest

from support.project import ROOT, run
from support.tracer import arcs_of, ask, rows_of

RUNTIME = ROOT / "firmware" / "trace"
WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wshadow", "-Wundef", "-Wcast-align", "-pedantic"]
# Other firmware turns these on too, and makes them errors. coreboot has most of them.
MORE_WARNINGS = [f"-W{name}" for name in """
    strict-prototypes missing-prototypes missing-declarations redundant-decls nested-externs
    write-strings old-style-definition vla null-dereference logical-op duplicated-cond
    pointer-arith double-promotion unused-const-variable""".split()]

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
    "rv32": ("riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32", "--target=riscv32-none-elf"),
    "rv64": ("riscv64-unknown-elf-gcc", "--target=riscv64-none-elf"),
}
CLOCKS = {"m0": "SYSTICK", "m4": "DWT", "m23": "SYSTICK", "m33": "DWT", "a32": "GENERIC",
          "a64": "GENERIC", "x86": "TSC", "rv32": "RISCV_CYCLE", "rv64": "RISCV_TIME"}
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
@pytest.mark.long
def test_it_builds_without_warnings_or_a_c_library(tmp_path, target, compiler):
    command = TARGETS[target][0].split() if compiler == "gcc" else ["clang", TARGETS[target][1]]
    whole = whole_runtime(tmp_path)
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


@pytest.mark.parametrize("target", ["m0", "m23", "m33", "a64", "rv32"])
def test_so_does_the_sampler(tmp_path, target):
    turn = list(TARGETS).index(target)
    command = ["clang", TARGETS[target][1]] if turn // 2 % 2 else TARGETS[target][0].split()
    language = "c++" if turn % 3 == 0 else "c"
    options = ["TRACE_SAMPLE=1", "TRACE_TASKS=2", f"TRACE_SAMPLE_STACKS={int(turn != 8)}",
               *[[], ["TRACE_RTT=1"], ["TRACE=1", "TRACE_RING=1"], ["TRACE=1"]][turn % 4]]
    run(*command, *LANGUAGES[language], "-O2", "-ffreestanding", "-finstrument-functions",
        *WARNINGS, *(f"-DCONFIG_{option}" for option in options), "-c", whole_runtime(tmp_path),
        "-o", tmp_path / "whole.o")
    needed = run("llvm-nm", "-u", "-j", tmp_path / "whole.o").stdout.split()
    assert [name for name in needed if not name.startswith(
        ("fwtrace_port_", "__build_id_", "__aeabi_uidiv", "__aeabi_unwind"))] == []


@pytest.mark.parametrize("options", [
    "", "COUNT=1", "RING=1 RING_MIN_NS=100 RING_TOTALS=64 TASKS=4 CORES=2",
    "RING=1 RING_SMALL=1 RTT=1 SAMPLE=1", "RING=1 RING_RETAINED=1 SAMPLE=1 SAMPLE_STACKS=1",
    "RING=1 SWO=1 ITM=1"])
@pytest.mark.long
def test_each_file_passes_a_strict_projects_warnings(tmp_path, options):
    run(*TARGETS["m4"][0].split(), "-Os", "-ffreestanding", *WARNINGS, *MORE_WARNINGS,
        "-DCONFIG_TRACE=1", *(f"-DCONFIG_TRACE_{option}" for option in options.split()),
        "-c", *RUNTIME.glob("*.c"), cwd=tmp_path)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_optional_port_functions_are_weak(tmp_path, compiler, language):
    command = TARGETS["m4"][0].split() if compiler == "gcc" else ["clang", TARGETS["m4"][1]]
    run(*command, *LANGUAGES[language], "-Os", "-ffreestanding", "-DCONFIG_TRACE=1",
        "-DCONFIG_TRACE_RING=1", "-DCONFIG_TRACE_SAMPLE=1", "-c", RUNTIME / "fwtrace_drain.c",
        RUNTIME / "fwtrace_sample_send.c", cwd=tmp_path)
    assert "w fwtrace_port_can_write" in run("llvm-nm", tmp_path / "fwtrace_drain.o").stdout
    assert "w fwtrace_port_can_write" in run("llvm-nm", tmp_path / "fwtrace_sample_send.o").stdout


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


def whole_runtime(directory, prelude=""):
    whole = directory / "whole.c"
    whole.write_text(prelude + "".join(f'#include "{path}"\n'
                                       for path in sorted(RUNTIME.glob("*.c"))))
    return whole


def macros_after_the_header(*flags):
    listing = run("gcc", f"-I{RUNTIME}", *flags, "-dM", "-E", RUNTIME / "fwtrace.h").stdout
    return {line.split()[1] for line in listing.splitlines()}


@pytest.mark.parametrize("given", [[], ["CONFIG_TRACE", "CONFIG_TRACE_RING"]])
def test_the_header_defines_no_config_name(given):
    macros = macros_after_the_header(*(f"-D{name}=1" for name in given))
    assert sorted(name for name in macros if name.startswith("CONFIG_")) == given


@pytest.mark.parametrize("flags, header, expected", [
    ("-DCONFIG_TRACE=1 -DCONFIG_TRACE_RING=1", "", "1 1 8192"),
    ("-DCONFIG_TRACE=1 -DCONFIG_TRACE_RING=1 -DFWTRACE=0", "", "0 0 8192"),
    ("-DFWTRACE_RING=1", "", "0 0 8192"),
    ("-DCONFIG_TRACE_RING_SIZE=2048",
     "#define FWTRACE 1\n#define FWTRACE_RING 1\n#define FWTRACE_RING_SIZE 4096\n", "1 1 4096"),
])
def test_options_by_either_name(tmp_path, flags, header, expected):
    (tmp_path / "options.h").write_text(header)
    result = run("gcc", "-Werror", f"-I{RUNTIME}", f"-I{tmp_path}", *flags.split(),
                 '-DFWTRACE_CONFIG_FILE="options.h"', "-E", "-P", "-",
                 input='#include "fwtrace.h"\nFWTRACE FWTRACE_RING FWTRACE_RING_SIZE\n')
    assert result.stdout.splitlines()[-1] == expected


LINUX_TYPES = ("typedef unsigned char uint8_t; typedef unsigned short uint16_t;\n"
               "typedef unsigned int uint32_t; typedef unsigned long long uint64_t;\n"
               "typedef unsigned long uintptr_t; typedef int int32_t; typedef long long int64_t;\n")
ATTRIBUTES = ("noinline", "always_inline", "weak", "naked", "packed")


@pytest.mark.parametrize("target", ["m4", "a64", "x86-64"])
@pytest.mark.parametrize("stdint", ["", "#define UINT8_MAX 0xff\n",
                                    LINUX_TYPES + "#define UINT32_MAX 0xffffffffu\n"],
                         ids=["empty", "u-boot", "partial"])
def test_it_builds_with_another_trees_headers(tmp_path, target, stdint):
    (tmp_path / "stdint.h").write_text("#pragma once\n" + stdint)
    whole = whole_runtime(tmp_path, "".join(f"#define {name} __attribute__(({name}))\n"
                                            for name in ATTRIBUTES))
    whole.write_text(whole.read_text() + LINUX_TYPES)
    clock = [f"CLOCK_{CLOCKS[target]}=1"] if target in CLOCKS else []
    for mode in [*MODES.values(), ["RING=1", "RING_MIN_NS=1000", "RING_PORT_MEMORY=1"],
                 ["RING=1", "RING_SMALL=1", "RTT=1"]]:
        run(*TARGETS[target][0].split(), f"-I{tmp_path}", "-ffreestanding", "-Wall", "-Werror",
            "-DFWTRACE=1", *(f"-DFWTRACE_{option}" for option in mode + clock), "-fsyntax-only",
            whole)


@pytest.mark.parametrize("tickless, clock, status", [(1, "SYSTICK", 1), (0, "SYSTICK", 0),
                                                     (1, "DWT", 0)])
def test_tickless_idle_is_refused_with_systick(tickless, clock, status):
    result = run(*TARGETS["m4"][0].split(), "-DFWTRACE=1", "-DFWTRACE_RING=1", "-DFWTRACE_TASKS=2",
                 f"-DFWTRACE_CLOCK_{clock}=1", f"-DconfigUSE_TICKLESS_IDLE={tickless}",
                 "-fsyntax-only", "-xc", RUNTIME / "fwtrace_freertos.h", status=status)
    assert ("Tickless idle needs SysTick" in result.stderr) == bool(status)
