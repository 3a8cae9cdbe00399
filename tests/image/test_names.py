"""C++ and Rust names, debug files, Windows paths and section names."""
import json
import re

import pytest

from image.test_linkers import ARM, one_call, trace_from, twins, write
from support.calls import graph_arcs, record, report_rows, symbols
from support.project import run

CXX = """volatile int sink;
#define KEEP __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))
KEEP void put(int) { sink = 1; }
KEEP void put(const char *) { sink = 2; }
KEEP void alone(long) { sink = 3; }
template <int N> struct a_class_with_a_name_that_is_long_enough {
    KEEP static void set() { sink = N; } };
template struct a_class_with_a_name_that_is_long_enough<4>;
template struct a_class_with_a_name_that_is_long_enough<5>;
namespace hal {
template <class T> INLINE void store(T x) { sink = x; }
INLINE void poke(int) { sink = 6; }
INLINE void poke(const char *) { sink = 7; }
}
extern "C" void _start() { hal::store(8); hal::store('9'); hal::poke(1); hal::poke(""); sink = 0; }
"""
LONG = "a_class_with_a_name_that_is_long_enough"


@pytest.fixture(scope="module", name="cxx")
def build_cxx(tmp_path_factory):
    directory = tmp_path_factory.mktemp("cxx")
    write(directory, a_cc=CXX)
    run(*ARM, "-O1", "-fno-exceptions", "a.cc", cwd=directory)
    return directory / "a.out"


def calls(elf, name, counts):
    at = symbols(elf)
    log = elf.parent / name
    log.write_text("".join(record(at[symbol] | 1, (at["_start"] | 1) + 4) * count
                           for symbol, count in counts.items()))
    return log


def test_only_ambiguous_names_are_spelt_out(cxx):
    log = calls(cxx, "all", {name: 1 for name in symbols(cxx) if name.startswith("_Z")})
    expected = {"put(int)", "put(char const*)", "alone", f"{LONG}<4>::set", f"{LONG}<5>::set"}
    assert set(report_rows("-e", cxx, log)) == expected | {"_start"}
    assert {callee for _, callee in graph_arcs("-e", cxx, log)} == expected
    for view in ("report", "--csv"), ("flame", "--folded"), ("callgrind",):
        text = run("fwtrace", *view, "-e", cxx, log).stdout
        assert all(name in text for name in expected)
    for pattern, count in ("put", 2), ("put(int)", 1), ("_Z3puti", 1):
        rows = report_rows("--function", pattern, "-e", cxx, log)
        assert sum(row["calls"] for row in rows.values()) == count


def test_diff_keeps_overloads_apart(cxx):
    old = calls(cxx, "old", {"_Z3puti": 1, "_Z3putPKc": 4})
    new = calls(cxx, "new", {"_Z3puti": 4, "_Z3putPKc": 1})
    rows = json.loads(run("fwtrace", "diff", "--json", "--fail-over", "5", "-e", cxx, old, new,
                          status=3).stdout)
    assert {row["function"]: (row["old"]["calls"], row["new"]["calls"]) for row in rows
            if "put" in row["function"]} == {"put(int)": (1, 4), "put(char const*)": (4, 1)}


def test_inlined_functions_without_a_linkage_name(cxx):
    trace = trace_from(cxx.parent, symbols(cxx)["_start"] & ~1)
    assert set(report_rows("-e", cxx, *trace)) == {
        "_start", "hal::store<int>", "hal::store<char>", "hal::poke(int)",
        "hal::poke(char const*)"}


def test_rust_names(tmp_path):
    names = {
        "_RNvCs1234_4demo4main": "demo::main",
        "_ZN3hal13Port$LT$T$GT$5write17h0123456789abcdefE.llvm.77": "hal::Port<T>::write",
        "_ZN48_$LT$hal..Port$u20$as$u20$core..clone..Clone$GT$5clone17h0123456789abcdefE":
            "<hal::Port as core::clone::Clone>::clone",
        "_ZN4core3mem4swap17h0123456789abcdefE": "core::mem::swap #1",
        "_ZN4core3mem4swap17hfedcba9876543210E": "core::mem::swap #2",
    }
    write(tmp_path, table="".join(f"{0x1000 + 16 * n:08x} 00000010 T {name}\n"
                                  for n, name in enumerate(names)),
          log="".join(record(0x1000 + 16 * n, 0x1008) for n in range(len(names))))
    assert set(report_rows("--symbols", tmp_path / "table", tmp_path / "log")) == set(
        names.values())


def build(directory, *flags):
    """Returns a trace of fast(), which has real() inlined."""
    write(directory, a_c=twins())
    run(*ARM, "-O1", *flags, "a.c", "-o", "whole", cwd=directory)
    return trace_from(directory, symbols(directory / "whole")["fast"] & ~1)


@pytest.mark.parametrize("build_id", ["none", "sha1"])
def test_debug_files(tmp_path, build_id):
    trace = build(tmp_path, f"-Wl,--build-id={build_id}")

    def fwtrace(command, *images, **options):
        return run("fwtrace", *command.split(), *(f"-e{image}" for image in images), *trace,
                   cwd=tmp_path, **options)
    for arguments in ("--only-keep-debug whole debug", "--strip-all whole bare",
                      "--strip-all --add-gnu-debuglink=debug whole linked",
                      "--strip-debug whole named"):
        run("arm-none-eabi-objcopy", *arguments.split(), cwd=tmp_path)
    expected = fwtrace("flow", "whole").stdout
    assert "[real]" in expected
    for images in ["linked"], ["bare", "debug"], ["debug", "bare"], ["named", "debug"]:
        assert fwtrace("flow", *images).stdout == expected
    for command in "autofdo --format text", "flow --ranges":
        assert fwtrace(command, "bare").stdout == fwtrace(command, "whole").stdout.replace(
            "whole", "bare")
    with open(tmp_path / "debug", "ab") as file:
        file.write(b"\0")
    assert "the CRC" in fwtrace("report", "linked", status=1).stderr
    (tmp_path / "debug").unlink()
    assert "debug (.gnu_debuglink) is not" in fwtrace("report", "linked", status=1).stderr


@pytest.mark.parametrize("version", [4, 5])
def test_split_dwarf(tmp_path, version):
    trace = build(tmp_path, "-gsplit-dwarf", f"-gdwarf-{version}")
    assert report_rows("-e", tmp_path / "whole", *trace)["real"]["file"] == f"{tmp_path}/a.c"
    (tmp_path / "whole-a.dwo").unlink()
    flow = run("fwtrace", "flow", "-e", tmp_path / "whole", *trace)
    assert "a.c:7" in flow.stdout and re.search("split DWARF: .*whole-a.dwo", flow.stderr)


def test_zstd_is_read_or_named(tmp_path):
    trace = build(tmp_path)
    run("arm-none-eabi-objcopy", "--compress-debug-sections=zstd", "whole", cwd=tmp_path)
    flow = run("fwtrace", "flow", "-e", "whole", *trace, cwd=tmp_path)
    assert ("[real]" in flow.stdout) != ("compressed with zstd" in flow.stderr)


@pytest.mark.parametrize("path", [r"C:\fw\Debug\..\Core\Src\main.c", r"\\host\fw\Core\Src\main.c"])
def test_windows_paths(tmp_path, path):
    write(tmp_path, main_c=f"#line 2 {json.dumps(path)}\n" + twins())
    run(*ARM, "main.c", cwd=tmp_path)
    capture = one_call(tmp_path / "a.out", "fast")
    for pattern in "main.c", "Core/Src", r"Core\Src\main.c", "Core\\":
        assert "fast" in report_rows("--source", pattern, *capture)
    old = path.replace("Debug\\..\\", "").removesuffix("main.c")
    assert "void fast" in run("fwtrace", "annotate", "--remap", f"{old}={tmp_path}",
                              *capture).stdout


def test_genprof_gives_a_command_for_an_image_without_text(tmp_path):
    write(tmp_path, a_c=twins(), link_ld="SECTIONS { ER_ROM 0x8000000 : { *(.text*) } "
                                         "RW_RAM 0x8010000 : { *(.itcm) } }")
    run(*ARM, "-T", "link.ld", "a.c", "-o", "it's mine.axf", cwd=tmp_path)
    note = run("genprof", *one_call(tmp_path / "it's mine.axf", "fast"), cwd=tmp_path).stderr
    graph = run("sh", "-c", note.split("run: ")[1], cwd=tmp_path).stdout
    assert re.search(r"1/1 +fast", graph)
