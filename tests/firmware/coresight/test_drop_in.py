"""firmware/coresight in other people's builds: other compilers, C++, and no library at all."""
import re
import shutil

import pytest

from support.project import ROOT, run

DRIVERS = ROOT / "firmware" / "coresight"
FLAGS = ["-ffreestanding", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/firmware/trace"]
PUBLIC_HEADERS = ["coresight.h", "coresight_compress.h",
                  "coresight_config.h", "coresight_monitor.h", "coresight_path.h"]


@pytest.mark.parametrize("compiler", [
    "arm-none-eabi-gcc -mcpu=cortex-r5 -O2",
    "clang --target=thumbv7m-none-eabi -Os",
    "clang --target=aarch64-none-elf -O0",
])
def test_the_drivers_need_no_library(compiler, tmp_path):
    sources = sorted(DRIVERS.glob("*.c"))
    run(*compiler.split(), "-std=c11", *FLAGS, "-c", *sources, cwd=tmp_path)
    symbols = [line.split()[-2:] for line in
               run("nm", "-A", *tmp_path.glob("*.o")).stdout.splitlines()]
    defined = {name for kind, name in symbols if kind != "U" and kind.isupper()}
    assert {name for kind, name in symbols if kind == "U"} - defined == set()
    assert all(name.startswith(("coresight_", "fwtrace_")) for name in defined)
    assert not [name for kind, name in symbols if kind in "bB"], "the drivers have no state"


def test_the_drivers_need_only_the_files_that_the_manual_says_to_copy(tmp_path):
    shutil.copytree(DRIVERS, tmp_path / "coresight")
    (tmp_path / "trace").mkdir()
    for name in "fwtrace_compiler.h", "fwtrace_frame.h", "fwtrace_frame.c":
        shutil.copy(ROOT / "firmware/trace" / name, tmp_path / "trace")
    run("arm-none-eabi-gcc", "-mcpu=cortex-m7", "-ffreestanding", "-Itrace", "-fsyntax-only",
        *tmp_path.glob("*/*.c"), cwd=tmp_path)


NAMES_ITS_CHIP = """
#include "coresight.h"
#include "coresight_chips.h"

static const struct coresight_path path = CORESIGHT_PATH_NRF9160;
static struct coresight session;

extern "C" int reset(void)
{
    session.path = &path;
    return coresight_start(&session) + coresight_dump(&session, CORESIGHT_CAUSE_REQUEST);
}
"""


def test_a_cmake_project_names_its_chip_and_links_only_that_chip(tmp_path):
    (tmp_path / "main.cc").write_text(NAMES_ITS_CHIP)
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.13)
        set(CMAKE_SYSTEM_NAME Generic)
        set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
        set(CMAKE_C_COMPILER arm-none-eabi-gcc)
        set(CMAKE_CXX_COMPILER arm-none-eabi-g++)
        project(image C CXX)
        add_compile_options(-mcpu=cortex-m33 -fno-exceptions -ffunction-sections -fdata-sections)
        add_subdirectory("{DRIVERS}" coresight)
        add_executable(image main.cc)
        target_link_libraries(image fwtrace::coresight -nostdlib -Wl,--gc-sections,-e,reset)
        """)
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build")
    run("cmake", "--build", tmp_path / "build")
    symbols = run("nm", "-j", tmp_path / "build/image").stdout.split()
    assert {"coresight_nrf9160_links", "coresight_etb10", "fwtrace_frame_text"} <= set(symbols)
    assert not {"coresight_stm32h7_links", "coresight_etf", "coresight_compress"} & set(symbols)


def test_the_constants_that_the_drivers_repeat_equal_those_of_the_wire_header(tmp_path):
    pairs = {
        "FWTRACE_FRAME_TEXT_MAX": "PAYLOAD_MAX",
        **{f"FWTRACE_FRAME_{name}": name for name in
           ["HEAD_SIZE", "TAIL_SIZE", "CHECKSUM_START", "FIRST_DIGIT", "BINARY_MAX"]},
        **{f"CORESIGHT_DUMP_{name}": name for name in ["STREAM_DESCRIPTION", "STREAM_DATA"]},
        **{f"CORESIGHT_DUMP_{name}": f"DUMP_{name}" for name in
           ["VERSION", "OPENING_COPY", "CLOSING_COPY", "LINE_BYTES", "COLUMNS", "STREAM_BLOCK",
            "STREAM_BLOCK_END", "BLOCK_LINE_BYTES", "BLOCK_BYTES"]},
    }
    (tmp_path / "compare.c").write_text(
        '#include "fwtrace_wire.h"\n#include "coresight_dump.h"\n'
        + "".join(f'_Static_assert({copy} == FWTRACE_WIRE_{original}, "{copy}");\n'
                  for copy, original in pairs.items()))
    run("arm-none-eabi-gcc", "-mcpu=cortex-m7", *FLAGS, f"-I{DRIVERS}", "-fsyntax-only",
        "compare.c", cwd=tmp_path)


def test_the_headers_are_cxx_too(tmp_path):
    (tmp_path / "use.cc").write_text(
        "".join(f'#include "{header}"\n' for header in PUBLIC_HEADERS)
        + "int use(coresight *cs) { return coresight_select(cs, &coresight_autofdo, 1)"
        " + coresight_start(cs) + coresight_monitor_run(nullptr, 0, nullptr); }\n")
    run("clang", "--target=aarch64-none-elf", "-std=c++11", "-pedantic", *FLAGS, f"-I{DRIVERS}",
        "-c", "use.cc", cwd=tmp_path)
    assert run("nm", "-uj", tmp_path / "use.o").stdout.split() == [
        "coresight_autofdo", "coresight_monitor_run", "coresight_select", "coresight_start"]


def test_the_drivers_read_no_kconfig_option():
    text = run("arm-none-eabi-gcc", "-mcpu=cortex-m7", *FLAGS, "-MM", *DRIVERS.glob("*.c")).stdout
    files = {ROOT / word for word in text.split() if word.endswith((".c", ".h"))}
    assert len(files) > 30
    assert [path for path in files if re.search(r"\bCONFIG_", path.read_text())] == []
