"""Source lines and symbol tables."""
import re

import pytest

from support.calls import compile_source, graph_arcs, record, symbols
from support.firmware import build_app
from support.project import run

TABLE = """00001000 00000020 T _start
00001000 T _text
00001020 00000010 t helper
00001030 00000010 t helper.constprop.0
00001040 T _etext
00002000 00000004 D counter
         U missing
"""
LOG = record(0x1020, 0x1020) + record(0x1020, 0x1038)


@pytest.mark.parametrize("flags", ["-gdwarf-4", "-gdwarf-5 -gz"])
def test_lines_agree_with_addr2line(tmp_path, flags):
    elf = build_app(tmp_path, "demo", "zynqmp", OPT=f"-O0 {flags}").elf
    table = run("nm", "-l", "-S", elf).stdout
    functions = re.findall(r"^(\w+) (\w+) [tT] \w+\t.*/demo/", table, re.MULTILINE)
    # After the last instruction, which is no call, a return address is the next function's.
    sites = [int(start, 16) + offset for start, size in functions
             for offset in range(0, int(size, 16) - 4, 4)]
    main = symbols(elf)["main"]
    log = "".join(record(main, site + 4, 16) for site in sites)
    ours = [line.split()[0] for line in run("log2dress", "-e", elf, input=log).stdout.splitlines()]
    theirs = run("aarch64-linux-gnu-addr2line", "-aie", elf, input="\n".join(map(hex, sites)))
    # Nothing is instrumented, so a call from inlined code counts as its host's: the last line.
    places = re.split(r"(?m)^0x\w+\n", theirs.stdout)[1:]
    assert len(ours) > 500
    assert ours == [place.splitlines()[-1].split()[0] for place in places]


def test_discarded_code_does_not_shadow_code_near_address_zero(tmp_path):
    source = ("volatile int v;\nvoid unused(void) {\n" + "v++;\n" * 200 + "}\n"
              "void leaf(void) { }\nvoid _start(void) { leaf(); }\n")
    elf = compile_source(tmp_path, "low", source, "-mthumb", "-nostdlib", "-ffunction-sections",
                         "-Wl,--gc-sections,-Ttext=0x40", compiler="arm-none-eabi-gcc")
    at = symbols(elf)
    log = record(at["leaf"] | 1, (at["_start"] | 1) + 8)
    assert run("log2dress", "-f", "-e", elf, input=log).stdout == (
        f"_start at {elf}.c:205 calls leaf at {elf}.c:204\n")


@pytest.mark.parametrize("saved", [
    TABLE.encode(),
    re.sub(r"(?m)^(\w+) \w{8}", r"\1", TABLE).encode(),
    ("Symbols of the loader\r\n\r\n" + TABLE.replace("\n", "  \r\n")).encode("utf-16"),
    re.sub(r"(?m)^0000", "  0x", TABLE).replace(" ", "\t").encode(),
    re.sub(r"(?m)^(.+)$", r"loader.elf:\1\t/src/loader.c:1", TABLE).encode(),
    "".join(reversed(TABLE.splitlines(True))).replace("\n", "\r").encode(),
])
def test_symbol_tables_however_saved(tmp_path, saved):
    (tmp_path / "table").write_bytes(saved)
    (tmp_path / "log").write_text(LOG)
    assert graph_arcs("--symbols", tmp_path / "table", tmp_path / "log") == {
        ("_start", "helper"): 1, ("helper", "helper"): 1}


def test_bad_images_are_named(tmp_path):
    elf = compile_source(tmp_path, "whole", "int main(void) { }")
    compile_source(tmp_path, "object", "int main(void) { }", "-c")
    (tmp_path / "cut").write_bytes(elf.read_bytes()[:3000])
    for option, name, cause in [("-e", "object", "object file"), ("-e", "cut", "cut off"),
                                ("-e", ".", "directory"), ("--symbols", "whole", "with -e"),
                                ("--symbols", "whole.c", "no functions")]:
        result = run("fwtrace", "report", option, name, "-", input=LOG, cwd=tmp_path, status=1)
        assert f" {name}: " in result.stderr and cause in result.stderr
