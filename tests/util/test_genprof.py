"""genprof, checked by gprof and gprof2dot."""
import os
import re
import resource

import pytest

from support.calls import (compile_source, gprof_arcs, graph_arcs, need_gprof2dot, record,
                           symbols, trace_on_host)
from support.firmware import run_app
from support.project import BUILD, ROOT, run

PAIR = "void leaf(void) { }\nvoid _start(void) { leaf(); }\n"


def gprof2dot_arcs(dot):
    names = dict(re.findall(r'^\t(\d+) \[.*label="([^\\]+)\\n', dot, re.MULTILINE))
    edges = re.findall(r'^\t(\d+) -> (\d+) \[.*label="(?:[^"]*\\n)?(\d+)×"', dot, re.MULTILINE)
    return {(names[caller], names[callee]): int(count) for caller, callee, count in edges}


@pytest.mark.parametrize("board", ["mps2-an385", "zynq7000"])
def test_the_classic_pipeline_shows_every_arc(tmp_path, board):
    need_gprof2dot()
    firmware = run_app(tmp_path, "demo", board, CONFIG_TRACE="y")
    # With no usable default image, so that genprof has nothing but the log.
    environment = {**os.environ, "FWTRACE_ELF": "/dev/null"}
    run("bash", "-eo", "pipefail", "-c", "genprof serial.log; gprof firmware.elf | "
        "gprof2dot -e0 -n0 | tee graph.dot | dot -Tpng -o output.png", cwd=tmp_path,
        env=environment)
    expected = graph_arcs("-e", firmware.elf, firmware.log)
    assert len(expected) > 50
    assert gprof2dot_arcs((tmp_path / "graph.dot").read_text()) == expected
    assert (tmp_path / "output.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("compiler, size", [("arm-none-eabi-gcc", 4), ("aarch64-linux-gnu-gcc", 8)])
@pytest.mark.parametrize("order", ["little", "big"])
def test_sizes_and_byte_orders(tmp_path, compiler, size, order):
    elf = compile_source(tmp_path, "pair", PAIR, f"-m{order}-endian", "-nostdlib", "-static",
                         compiler=compiler)
    at = symbols(elf)
    calls = record(at["leaf"], at["_start"] + 12, 2 * size) * 70000  # more than a bin holds
    start = f"~fwtrace 1 start hook=0x10 ptr={size} order={order}\n"
    flag = ["--big-endian"] if order == "big" else []
    for options, log in (["-e", elf], calls), ([], start + calls), (flag, calls):
        run("genprof", *options, "-", input=log, cwd=tmp_path)
        assert gprof_arcs(elf, tmp_path / "gmon.out") == {("_start", "leaf"): 70000}
        flat = run("gprof", "-b", "-p", elf, cwd=tmp_path).stdout
        assert re.search(r"100.00 +70000.00 +70000.00 +70000 .* leaf", flat)


def test_symbols_that_gprof_ignores_come_with_a_way_round(tmp_path):
    elf, log = trace_on_host(tmp_path, """
        void before(void) { }
        static void hidden(void) asm("hidden.lto_priv.0");
        static void hidden(void) { }
        int main(void) { hidden(); }
    """)
    assert "gprof -S" in run("genprof", "-e", elf, log, cwd=tmp_path).stderr
    (tmp_path / "symbols").write_text(run("nm", "-n", elf).stdout)
    arcs = gprof_arcs(elf, tmp_path / "gmon.out", "-S", tmp_path / "symbols")
    assert arcs["main", "hidden.lto_priv.0"] == 1


def test_failures_name_the_cause_and_keep_the_old_file(tmp_path):
    elf, log = trace_on_host(tmp_path, "int main(void) { }")
    run("strip", elf, "-o", tmp_path / "stripped")
    (tmp_path / "quiet.log").write_text("nothing here\n")
    (tmp_path / "folder").mkdir()
    (tmp_path / "gmon.out").write_text("precious")
    before = sorted(tmp_path.iterdir())

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (16, 16))

    for arguments, cause, options in [
        (["quiet.log"], "quiet.log: no trace records", {}),
        (["absent.log"], "absent.log: No such file", {}),
        (["folder"], "folder: is a directory", {}),
        (["-e", "stripped", log], "stripped: is stripped", {}),
        (["-e", log, log], "is not an ELF file", {}),
        (["-o", "/dev/full", log], "No space left on device", {}),
        ([log], "gmon.out: cannot write", {"preexec_fn": no_room}),
    ]:
        assert cause in run("genprof", *arguments, status=1, cwd=tmp_path, **options).stderr
        assert (tmp_path / "gmon.out").read_text() == "precious"
        assert sorted(tmp_path.iterdir()) == before
    assert "--help" in run("genprof", status=2).stderr


def test_make_in_util_genprof(tmp_path):
    commands = run("make", "-n", "-B", BUILD / "bin/genprof", f"BUILD={BUILD}", cwd=ROOT).stdout
    assert "-o" in commands and "arm-none-eabi" not in commands
    run("make", f"BUILD={os.path.relpath(BUILD, ROOT)}", cwd=ROOT / "util/genprof")
    run(ROOT / "util/genprof/genprof", "-", input=record(0x100, 0x200), cwd=tmp_path)
    assert (tmp_path / "gmon.out").exists()
