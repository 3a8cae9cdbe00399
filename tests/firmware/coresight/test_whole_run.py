"""Continuous trace, and the summaries of crashes and hangs, against what the board executed."""
import re
from collections import Counter

import pytest

from support.calls import report_rows
from support.firmware import TEST_APPS, build_app, run_app
from support.hardware_trace import function_span
from support.project import made_once, run

SOURCE = (TEST_APPS / "etm_whole_run/main.c").read_text().splitlines()
CALLS = {"main": 1, "work": 1, "branch": 63, "leaf": 63 * 50}
BUILDS = {
    "stm32h743": {},
    "zynq7000": {"CONFIG_TRACE_ETM_SPOOL_SIZE": "0x1000"},
    "zynqmp": {"CONFIG_TRACE_ETM_BUFFER_SIZE": "0x1000", "CONFIG_TRACE_ETM_RTT": "y",
               "CONFIG_TRACE_ETM_RTT_SIZE": 262144},
}


def without_the_tracer(listing, drain):
    """The addresses that ran outside interrupts and outside calls of the function at `drain`."""
    addresses, handlers, resume, after_last = [], 0, None, None
    for line in listing.read_text().splitlines():
        words = line.split()
        if words[0] == "#":
            handlers += {"exception": 1, "return": -1}.get(words[1], 0)
        if words[0] == "#" or handlers:
            continue
        address = int(words[0], 16)
        if resume is None and address == drain:
            resume = after_last
        if resume in (None, address):
            resume, after_last = None, address + int(words[1])
            addresses.append(address)
    return addresses


@pytest.mark.long
@pytest.mark.parametrize("board, config", [
    ("stm32h743", {}), ("rp2350", {"CONFIG_TRACE_ETM_BUFFER_SIZE": "0x1000"})])
def test_4_kib_hold_the_whole_of_stb_image(tmp_path, board, config):
    firmware = run_app(tmp_path, "stb-image", board, OPT="-O1", STB_WIDTH=16, **config,
                       CONFIG_TRACE_ETM="y", CONFIG_TRACE_ETM_CONTINUOUS="y",
                       RUN_FLAGS=f"--strict --executed {tmp_path}/executed.txt --mark-returns")
    assert firmware.console.count("follows=1") > 6 and "wrapped=1" not in firmware.console
    ran = without_the_tracer(tmp_path / "executed.txt",
                             function_span(firmware.elf, "coresight_drain").start)
    counts, wanted = Counter(ran), Counter()
    for start, size, name in re.findall(r"(\w+) (\w+) [tT] (stbi\w+|decode|main)\b",
                                        run("nm", "-S", firmware.elf).stdout):
        wanted[name] += sum(counts[(int(start, 16) & ~1) + n] for n in range(int(size, 16)))
    rows = report_rows("--no-inline", "-e", firmware.elf, firmware.log)
    assert len(+wanted) > 30
    assert {name: rows[name]["self"] for name in +wanted} == +wanted

    main = function_span(firmware.elf, "main")
    in_main = [at for at, address in enumerate(ran) if address in main]
    assert (rows["main"]["calls"], rows["main"]["total"]) == (1, in_main[-1] - in_main[0] + 1)
    assert not {"etm_poll", "interrupt_root", "coresight_drain"} & rows.keys()


@pytest.fixture
def ending(tmp_path, tmp_path_factory):
    """ending(board, letter) runs tests/apps/etm_whole_run, and gives "-e", its ELF and its log."""
    def run_it(board, letter):
        elf = made_once(tmp_path_factory, f"whole-run-{board}", lambda path: build_app(
            path, "etm_whole_run", board, OPT="-O1", **BUILDS[board])) / "firmware.elf"
        log = tmp_path / "serial.log"
        log.write_text(run("fwtrace-vboard", "--board", board, "--strict", "--limit", 20_000_000,
                           "--input", letter, elf).stdout)
        return "-e", elf, log
    return run_it


def calls_of(rows):
    return {name: rows[name]["calls"] for name in CALLS}


@pytest.mark.parametrize("letter", ["-", "d"], ids=["polled", "also dumped by the app"])
@pytest.mark.parametrize("board", BUILDS)
def test_the_app_keeps_its_tick_and_its_stack(ending, board, letter):
    capture = ending(board, letter)
    console, rows = capture[2].read_text(), report_rows(*capture)
    assert console.count("follows=1") >= 4 and "the core waits" in console
    assert calls_of(rows) == CALLS and rows["main"]["total"] > rows["branch"]["total"]
    assert rows["work"]["max"] == rows["work"]["total"], "one call, seen from entry to return"
    assert rows["on_tick"]["calls"] == int(re.search(r"ticks: (\d+)", console)[1]) > 3
    assert not {"etm_poll", "coresight_drain"} & rows.keys()
    assert run("fwtrace", "report", *capture).stderr == ""
    assert max(len(line) for line in console.splitlines() if line.startswith("~")) <= 79
    if board == "zynqmp":
        assert "~" not in console.split("from the probe")[0]


@pytest.mark.parametrize("lose", ["dump", "line", "description"])
def test_stacks_are_not_joined_across_a_loss(ending, lose):
    capture = ending("stm32h743", "-")
    dumps = re.split(r"(?=coresight: sending)", capture[2].read_text())
    dumps[3] = re.sub({"dump": "~", "line": "~Z", "description": "~E0002"}[lose] + ".*\n", "",
                      dumps[3])
    capture[2].write_text("".join(dumps))
    rows, notes = report_rows(*capture), run("fwtrace", "report", *capture).stderr
    assert rows["leaf"]["calls"] < CALLS["leaf"] and rows["work"].get("max") is None
    assert ("damaged or missing" if lose == "line" else "lost between two dumps") in notes


def test_a_wrap_is_reported_and_not_joined(ending):
    capture = ending("stm32h743", "m")
    rows, notes = report_rows(*capture), run("fwtrace", "report", *capture).stderr
    assert "the buffer wrapped" in notes
    assert rows["main"]["total"] < rows["work"]["total"]


def line(comment):
    return next(f"main.c:{n}" for n, text in enumerate(SOURCE, 1) if comment in text)


@pytest.mark.parametrize("letter, cause, where", [
    ("c", ".*, after a call to 0x61616160", "the call"),
    ("t", "[a-z ]+", "the trap"),
    ("h", "hang", "the hang"),
])
@pytest.mark.parametrize("board", ["stm32h743", "zynq7000"])
def test_the_summary_of_a_crash(ending, board, letter, cause, where):
    tree = run("fwtrace", "tree", "--last", 4, *ending(board, letter)).stdout
    summary = re.findall(r"!! +(.*)", tree)
    assert re.fullmatch("crash: " + cause, summary[0])
    assert summary[1:4] == [f"in ending ({line(where)})",
                            f"called by work ({line('the last call')})",
                            f"called by main ({line('work(letter)')})"]
    assert not re.search("fault_entry|arch_fault|etm_stop|coresight_", tree)
