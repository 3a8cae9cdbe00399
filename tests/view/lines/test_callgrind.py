import json
import re
from types import SimpleNamespace

import pytest

from support.calls import need_gprof2dot
from support.firmware import run_app
from support.lines import SUBJECT, SUBJECT_CALLS, annotated, line_of, read_lcov, view
from support.project import run


def callgrind_annotate(path, *options):
    result = run("callgrind_annotate", "--threshold=100", "--show-percs=no", *options, path,
                 cwd="/")
    assert "arning" not in result.stderr
    return result.stdout.replace(",", "")


def costs_by_function(path, *options):
    text = callgrind_annotate(path, "--auto=no", *options)
    return {name: int(cost) for cost, name in
            re.findall(r"^ *(\d+) +\S*profiled/\w+\.c:(\w+) \[", text, re.MULTILINE)}


def gprof2dot_arcs(path):
    need_gprof2dot()
    dot = run("gprof2dot", "-f", "callgrind", "-n0", "-e0", path).stdout
    run("dot", "-Tplain", input=dot)
    return {(caller, callee): int(calls) for caller, callee, calls in
            re.findall(r'^\t(\w+) -> (\w+) .* label=".*?(\d+)×"', dot, re.MULTILINE)}


def assert_as_in_the_report(firmware, path):
    rows = {row["function"]: row for row in json.loads(view("report", firmware, "--json").stdout)}
    own, inclusive = costs_by_function(path), costs_by_function(path, "--inclusive=yes")
    for name in "main", "subject", "inlined", "quarter", "repeated":
        assert (own[name], inclusive[name]) == (rows[name]["self"], rows[name]["total"]), name


@pytest.mark.parametrize("options", [[], ["--instructions"]])
def test_instruction_trace(profiled, tmp_path, options):
    path = tmp_path / "callgrind.out"
    view("callgrind", profiled, *options, "-o", path)
    assert_as_in_the_report(profiled, path)

    text = callgrind_annotate(path)
    cost = annotated(profiled, SUBJECT)[line_of("repeated(")]["cost"]
    assert "Events recorded:  Instructions" in text
    assert re.search(rf"^ *{cost}\s+for \(volatile", text, re.MULTILINE)

    arcs = gprof2dot_arcs(path)
    assert (arcs["subject", "rest"], arcs["inlined", "tenth"]) == (300, 80)


def test_records_with_time(tmp_path):
    firmware = run_app(tmp_path, "profiled", CONFIG_TRACE="y", CONFIG_TRACE_RING="y")
    path = tmp_path / "callgrind.out"
    assert "CONFIG_TRACE_ETM=y" in view("callgrind", firmware, "-o", path).stderr
    assert "events: Nanoseconds" in path.read_text()
    assert_as_in_the_report(firmware, path)
    assert re.search(r"-> rest: 300 calls, [\d.]+ [um]s", view("annotate", firmware).stdout)


def test_records_without_time(recorded, tmp_path):
    path = tmp_path / "callgrind.out"
    assert "no time" in view("callgrind", recorded, "-o", path).stderr
    assert costs_by_function(path)["rest"] == SUBJECT_CALLS["rest"]
    assert gprof2dot_arcs(path)["subject", "rest"] == SUBJECT_CALLS["rest"]
    assert re.search(r"rest\(\);\n.*=> \S*main.c:rest \(300x\)", callgrind_annotate(path))


def test_an_awkward_name_stays_text(profiled, tmp_path):
    plain, awkward = b"renamed_by_the_tests", b"(1) a:b,c<i>\"\n\x1bfn=x "
    firmware = SimpleNamespace(elf=tmp_path / "firmware.elf", log=profiled.log)
    firmware.elf.write_bytes(profiled.elf.read_bytes().replace(plain, awkward))
    shown = '(1) a:b,c<i>"\ufffd\ufffdfn=x'

    view("callgrind", firmware, "-o", tmp_path / "callgrind.out")
    assert f"main.c:{shown.replace(',', '')}" in callgrind_annotate(tmp_path / "callgrind.out")
    assert f"-> {shown}" in view("annotate", firmware).stdout
    main = SUBJECT.with_name("main.c")
    assert awkward.decode() in [row.get("function") for row in annotated(firmware, main).values()]
    functions = read_lcov(view("coverage", firmware).stdout)[str(main)].functions
    assert functions[shown.replace(",", ";") + " "] == 1
    view("autofdo", firmware, "--format", "llvm", "-o", tmp_path / "llvm.prof")
    listed = run("llvm-profdata", "show", "--sample", tmp_path / "llvm.prof").stdout
    assert 'Function: (1)?a?b,c<i>"??fn=x?: ' in listed


def test_a_real_capture_with_no_symbols(corpus, profiled):
    snapshot = corpus / "snapshots" / "TC2"
    total = re.search(r"in (\d+) cycles", run("fwtrace", "report", snapshot).stdout)[1]
    text = run("fwtrace", "callgrind", snapshot).stdout
    assert f"summary: {total}\n" in text and re.search(r"^fn=\(\d+\)", text, re.MULTILINE)
    assert "the right one" in run("fwtrace", "coverage", "-e", profiled.elf, snapshot,
                                  status=1).stderr
