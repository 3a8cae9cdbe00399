"""firmware/coresight in other people's builds: other compilers, C++, and no library at all."""
import re

import pytest

from support.project import ROOT, run

DRIVERS = ROOT / "firmware" / "coresight"
FLAGS = ["-ffreestanding", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/firmware/trace"]
PUBLIC_HEADERS = ["coresight.h", "coresight_config.h", "coresight_monitor.h", "coresight_path.h"]


@pytest.mark.parametrize("compiler", [
    "arm-none-eabi-gcc -mcpu=cortex-r5 -O2",
    "clang --target=thumbv7m-none-eabi -Os",
    "clang --target=aarch64-none-elf -O0",
])
def test_the_drivers_need_no_library(compiler, tmp_path):
    sources = [*sorted(DRIVERS.glob("*.c")), ROOT / "firmware/trace/fwtrace_frame.c"]
    run(*compiler.split(), "-std=c11", *FLAGS, "-c", *sources, cwd=tmp_path)
    symbols = [line.split()[-2:] for line in
               run("nm", "-A", *tmp_path.glob("*.o")).stdout.splitlines()]
    defined = {name for kind, name in symbols if kind != "U" and kind.isupper()}
    assert {name for kind, name in symbols if kind == "U"} - defined == set()
    assert all(name.startswith(("coresight_", "fwtrace_")) for name in defined)
    assert not [name for kind, name in symbols if kind in "bB"], "the drivers have no state"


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
