"""fwtrace report and graph, on call counts."""
import bisect
import csv
import json
from collections import Counter

import pytest

from support.calls import graph_arcs, info, report_rows, trace_on_host
from support.project import run

SOURCE = """
void tick(void) { }
void tick_table(void) { }
void poll(void) { for (int i = 0; i < 50; i++) tick(); }
void rare(void) { tick_table(); }
void drivers(void) { poll(); poll(); }
int main(void) { drivers(); rare(); }
"""


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    elf, log = trace_on_host(tmp_path_factory.mktemp("views"), SOURCE)
    return ["-e", elf, log]


def callees(*arguments):
    return {callee for _, callee in graph_arcs(*arguments)}


def test_report_formats_agree(traced):
    rows = report_rows(*traced)
    assert [rows[name]["calls"] for name in ("tick", "poll", "main")] == [100, 2, 1]
    assert rows["tick"]["line"] == 2 and "self" not in rows["tick"]
    table = csv.DictReader(run("fwtrace", "report", "--csv", *traced).stdout.splitlines())
    assert {row["function"]: int(row["calls"]) for row in table} == {
        name: row["calls"] for name, row in rows.items()}
    text = run("fwtrace", "report", "--top", "1", *traced).stdout.splitlines()
    assert text[0] == "106 calls" and text[-1].split() == ["100", "94.3%", "tick"]


def test_report_by_file_and_of_several_captures(traced):
    result = run("fwtrace", "report", "--by", "file", "--json", *traced, traced[-1])
    assert json.loads(result.stdout)[0] == {"file": f"{traced[1]}.c", "calls": 212}


def test_noisy_gives_a_flag_that_works(traced, tmp_path):
    text = run("fwtrace", "report", "--noisy", *traced).stdout
    flag = next(word for word in text.split() if word.startswith("-f"))
    assert flag.endswith("=tick") and text.endswith("also leaves out:\n  tick_table\n")
    elf, log = trace_on_host(tmp_path, SOURCE, flag)
    assert callees("-e", elf, log) == {"main", "drivers", "poll", "rare"}


def test_graph_selection(traced):
    assert callees("--root", "drivers", *traced) == {"poll", "tick"}
    assert callees("--root", "main", "--levels", "1", *traced) == {"drivers", "rare"}
    for option in ["--top", "1"], ["--prune", "50%"]:
        assert callees(*option, *traced) == {"main", "drivers", "poll", "tick"}
    assert "empty" in run("fwtrace", "graph", "--prune", "99", *traced).stderr
    assert "'absent'" in run("fwtrace", "graph", "--root", "absent", *traced, status=1).stderr


@pytest.mark.parametrize("name, start", [
    ("g.png", b"\x89PNG"), ("g.SVG", b"<?xml"), ("g.pdf", b"%PDF"), ("g.dot", b"digraph")])
def test_graph_formats(traced, tmp_path, name, start):
    run("fwtrace", "graph", "-o", tmp_path / name, *traced)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_graph_failures(traced, tmp_path):
    run("fwtrace", "graph", "-o", tmp_path / "g.bmp", *traced, status=2)
    result = run("fwtrace", "graph", "-o", tmp_path / "g.png", *traced, env={"PATH": "/absent"},
                 status=1)
    assert "install Graphviz" in result.stderr and not list(tmp_path.iterdir())


def test_coreboot_graph(corpus, tmp_path):
    folder = corpus / "coreboot"
    table = [line.split() for line in (folder / "ramstage.sym").read_text().splitlines()]
    table = [row for row in table if len(row) == 4 or row[-1] == "_start"]
    starts = [int(row[0], 16) for row in table]
    expected = Counter()
    for caller, callee, count in map(str.split, (folder / "boot.arcs").read_text().splitlines()):
        ends = (int(caller, 16) - 1, int(callee, 16))
        expected[tuple(table[bisect.bisect(starts, end) - 1][-1] for end in ends)] += int(count)

    arguments = ["--symbols", folder / "ramstage.sym", folder / "boot.log"]
    assert graph_arcs(*arguments) == expected
    assert (info(*arguments)["calls"], info(*arguments)["arcs"]) == (9230, 964)
    run("fwtrace", "graph", "--whole", "-o", tmp_path / "boot.svg", *arguments)
    assert "pci_scan_bus" in (tmp_path / "boot.svg").read_text()
