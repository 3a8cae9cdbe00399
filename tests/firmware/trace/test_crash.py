"""The flight recorder: after a fault, a warm reset and a hand-over."""
import os
import re

from support.firmware import run_app
from support.project import BUILD, ROOT, run
from support.tracer import arcs_of, ask, calls_lost


def crashes(firmware):
    """Each crash's reason and its stack, innermost first."""
    found = []
    for row in ask("tree", firmware.log, firmware.elf):
        if row["kind"] == "crash":
            found.append([row["text"]])
        elif row["kind"] == "crash_frame":
            found[-1].append(row["function"])
    return found


def test_the_demo_shows_the_stack_and_the_last_calls(tmp_path):
    environment = {name: value for name, value in os.environ.items() if "MAKE" not in name}
    # -o: the tools are built already, and perhaps with other flags.
    shown = run("make", "demo-crash", f"CRASH_DIR={tmp_path}", f"BUILD={BUILD}", "NO_INSTALL=1",
                "SUBMAKE=$(MAKE) --no-print-directory -o tools", cwd=ROOT, env=environment).stdout
    assert "bad data access" in (tmp_path / "report.html").read_text()
    calls, crash = shown.split("!! crash: bad data access")
    source = (ROOT / "firmware" / "apps" / "crash" / "main.c").read_text().splitlines()

    assert re.findall(r" (\w+)(?:  \[no return seen\])?\n", calls)[-4:] == [
        "handle_message", "checksum_of", "find_channel", "add_sample"]
    # main() and serve() began long before the oldest event that the ring still held.
    assert calls_lost(ask("info", tmp_path / "serial.log")) > 2000
    stack = re.findall(r"(?:in|called by) (\w+) \(main.c:(\d+)\)", crash)
    assert [name for name, _ in stack] == ["add_sample", "handle_message", "serve", "main"]
    for (_, line), text in zip(stack, ("channel->", "add_sample(", "handle_message(", "serve(")):
        assert text in source[int(line) - 1]
    assert "address=0xdeadbee0" in crash
    assert "serve  [already running]" in calls and "(unknown)" not in calls
    # Entering the fault takes some instructions, of 64 ns each, but the handler takes hundreds.
    last = [row for row in ask("tree", tmp_path / "serial.log", tmp_path / "firmware.elf")
            if row["kind"] == "call"][-1]
    assert last["function"] == "add_sample" and last["total"] < 25 * 64


def test_a_retained_ring_outlives_a_reset_and_a_stage(tmp_path):
    firmware = run_app(tmp_path, "tracer_retained")
    info = ask("info", firmware.log)
    arcs = arcs_of(firmware.log, firmware.elf)

    assert firmware.console.startswith("boot 1\n"), "a cold boot has nothing to send"
    assert crashes(firmware) == [["reset", "stuck", "first_boot", "main", "platform_start"]]
    assert (info["starts"], info["gaps"]) == (3, 1)
    assert info["calls"] + calls_lost(info) == 5000 + 3 * 2 + 4
    assert sum(calls for (_, callee), calls in arcs.items() if callee.startswith("before_bss")) == 2
    assert arcs["main", "second_boot"] == arcs["main", "third_boot"] == 1
