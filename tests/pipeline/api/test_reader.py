"""The installed interface tells what the commands do."""
import json
from collections import Counter, defaultdict

import pytest

from support.project import BUILD, ROOT, run

DONE, FAILED, STOPPED = range(3)


def read(capture, status=DONE, **settings):
    output = run(BUILD / "tests/pipeline/api/list_events", capture,
                 *(f"{key}={value}" for key, value in settings.items()), status=status).stdout
    events = defaultdict(list)
    for kind, *fields in (line.split("\t") for line in output.splitlines()):
        events[kind].append(fields)
    return events


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    """An image, its log with both kinds of trace, and its raw buffer."""
    out = tmp_path_factory.mktemp("firmware")
    run("make", "-C", ROOT / "examples/vendor-project", f"BUILD_DIR={out}")
    console = run("fwtrace-vboard", "--board", "stm32h743", "--save-buffer", out / "raw.bin",
                  out / "blinky.elf").stdout
    (out / "serial.log").write_text(console)
    return out / "blinky.elf", out / "serial.log", out / "raw.bin"


def test_events_and_totals(firmware):
    elf, log, raw = firmware
    for use in ("records", "trace"):
        def command(name):
            return json.loads(run("fwtrace", name, "--json", "--use", use, "-e", elf, log).stdout)

        events = read(log, elf=elf, use=use)
        arcs, own_costs = Counter(), Counter()
        for caller, callee, count in events["call"]:
            arcs[caller, callee] += int(count)
        for name, _, _, cost in events["leave"]:
            own_costs[name] += int(cost)
        report = command("report")
        assert arcs and arcs == {(arc["caller"], arc["callee"]): arc["calls"]
                                 for arc in command("graph") if arc["calls"]}
        assert sorted(events["totals"]) == sorted(
            [str(row[key]) for key in ("function", "calls", "self", "total")] for row in report)
        assert own_costs == Counter({row["function"]: row["self"] for row in report})
        assert sorted(events["enter"]) == sorted(left[:3] for left in events["leave"])
        assert events["result"][0][3] == report[0]["unit"]

    ranges = run("fwtrace", "flow", "--ranges", "-e", elf, log).stdout.splitlines()
    assert [[int(word, 16) for word in ran[1:]] for ran in events["executed"]] == [
        [int(word, 16) for word in line.split()[1:]] for line in ranges]
    assert int(events["result"][0][1]) == sum(int(ran[3]) for ran in events["executed"]) > 0

    assert read(raw, elf=elf, core="cortex-m7")["executed"] == events["executed"]
    assert "ETMCR does not apply" in read(raw, FAILED, core="cortex-m7", ETMCR=0)["result"][0][4]
    stopped = read(log, STOPPED, elf=elf, use="trace", stop=5)
    assert sum(len(stopped[kind]) for kind in stopped if kind not in ("note", "result")) == 5


def test_text_records_with_a_symbol_table(tmp_path):
    (tmp_path / "map").write_text("00001000 T leaf\n00002000 T main\n00003000 T end\n")
    (tmp_path / "log").write_text("~0x00001000(0x00002010)\n~0x00001000(0x0\n")
    events = read(tmp_path / "log", symbols=tmp_path / "map")
    assert events["call"] == [["main", "leaf", "1"]]
    assert events["gap"] == [["cut-off record, not counted"]]
    assert "1 call lost" in events["note"][0][0]
    assert events["result"] == [["1", "0", "1", "calls", ""]]


def test_failures_are_explained(tmp_path):
    (tmp_path / "log").write_text("nothing\n")
    assert "log: no trace records" in read(tmp_path / "log", FAILED)["result"][0][4]
    assert "absent" in read(tmp_path / "log", FAILED, elf=tmp_path / "absent")["result"][0][4]
    assert "z80" in read(tmp_path / "log", FAILED, core="z80")["result"][0][4]
