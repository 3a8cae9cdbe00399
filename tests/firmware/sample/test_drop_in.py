"""The sampler in firmware that has none of our platform."""
import platform
import re
from pathlib import Path

import pytest

from support.calls import info
from support.project import ROOT, run
from support.views import folded_stacks, view

HERE = Path(__file__).parent
RUNTIME = ROOT / "firmware/trace"
SOURCES = [path for name in ("sample*", "fault", "frame", "masks", "notice", "rtt")
           for path in RUNTIME.glob(f"fwtrace_{name}.c")]
FLAGS = ["-g", "-Wall", "-Wextra", "-Werror", f"-I{RUNTIME}", "-DFWTRACE_SAMPLE=1",
         "-DFWTRACE_SAMPLE_STACKS=1", "-D_GNU_SOURCE"]
CPUS = {"m0": ["-mcpu=cortex-m0"], "m4-fpu": ["-mcpu=cortex-m4", "-mfloat-abi=hard"]}
# What can call what in cortex_m.c. An exception comes only at the SVC, or at the write to ICSR.
WORK = "(;work(;spin)?)?"
POSSIBLE = re.compile(rf"(\[interrupt \w+\];)?main(;thread({WORK}|;\(exception\);on_svc"
                      rf"({WORK}|;\(exception\);on_pendsv{WORK})))?")


def capture(folder, *flags):
    run("arm-none-eabi-gcc", *flags, *FLAGS, "-O2", "-DFWTRACE_FAULT_HANDLER=1",
        "-DFWTRACE_SAMPLE_HZ=30000", "-ffunction-sections", "-nostdlib", "-T", HERE / "cortex_m.ld",
        "-Wl,--gc-sections", HERE / "cortex_m.c", *SOURCES, "-lgcc", "-o", folder / "firmware.elf")
    run(ROOT / "firmware/scripts/run.sh", folder / "serial.log", 30, "qemu-system-arm", "-M",
        "mps2-an386", "-display", "none", "-monitor", "none", "-nic", "none", "-serial", "stdio",
        "-icount", "shift=6,sleep=off", "-kernel", folder / "firmware.elf", input="")
    return "-e", folder / "firmware.elf", folder / "serial.log"


@pytest.fixture(scope="module", params=CPUS)
def log(request, tmp_path_factory):
    return capture(tmp_path_factory.mktemp(request.param), *CPUS[request.param])


def test_stacks_go_through_exception_frames(log):
    stacks = {";".join(stack) for stack in folded_stacks(*log)}
    assert [stack for stack in stacks if not POSSIBLE.fullmatch(stack)] == []
    assert stacks >= {
        "main;thread;work;spin", "[interrupt SVC];main;thread;(exception);on_svc;work;spin",
        "[interrupt PendSV];main;thread;(exception);on_svc;(exception);on_pendsv;work;spin"}
    assert info(*log)["cost"] > 1000 and info(*log)["gaps"] == 0


def test_a_fault_in_a_nested_handler(log):
    text = view("tree", *log).stdout
    assert re.findall(r"!! +(?:in|called by) (\S+)", text) == [
        "on_pendsv", "(exception)", "on_svc", "(exception)", "thread", "main"]
    assert "cortex_m.c:" in text and "pc=0x" in text


def test_a_null_call_through_a_high_register(tmp_path):
    text = view("tree", *capture(tmp_path, *CPUS["m0"], "-DNULL_CALL")).stdout
    assert re.findall(r"!! +(?:in|called by) (\S+)", text) == [
        "0x00000000", "on_pendsv", "(exception)", "on_svc", "(exception)", "thread", "main"]
    assert "r3=0x00000009" in text and "r9=0x00000000" in text


def test_a_lost_line_cuts_stacks_and_makes_none_up(log, tmp_path):
    lines = log[2].read_text().splitlines(True)
    (tmp_path / "holed.log").write_text("".join(line for number, line in enumerate(lines)
                                                if number % 23 != 22 or line[1] != "S"))
    holed = (*log[:2], tmp_path / "holed.log")
    stacks = {";".join(stack) for stack in folded_stacks(*holed)}
    cut = {stack for stack in stacks if "(stack cut);" in stack}
    assert cut and all(POSSIBLE.fullmatch(stack) for stack in stacks - cut)
    assert "stacks are cut" in view("report", *holed).stderr
    assert info(*holed)["cost"] + info(*holed)["losses"][0]["lost"] == info(*log)["cost"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="hosted.c reads x86-64's registers")
def test_eh_frame_and_the_bounds_of_a_stack(tmp_path):
    program, path = tmp_path / "program", tmp_path / "serial.log"

    def stacks(*arguments):
        path.write_text(run(program, *arguments).stdout)
        return folded_stacks("-e", program, path)

    run("gcc", *FLAGS, "-O1", HERE / "hosted.c", *SOURCES, "-o", program)
    assert ".debug_frame" not in run("readelf", "-S", program).stdout
    found = stacks()
    [deep] = [stack for stack in found if stack[0] == "(stack cut)"]
    assert set(deep[1:]) == {"descend", "leaf"} and 4 < len(deep) < 30
    assert found == {("main", "descend", "leaf"): 100, ("main", "descend", "descend", "leaf"): 99,
                     deep: 1}
    assert stacks("no RAM") == {("(stack cut)", "leaf"): 200}

    run("gcc", *FLAGS, "-DFWTRACE_SAMPLE_STORE_ONLY=1", HERE / "hosted.c", *SOURCES, "-o", program)
    kept = stacks().total()
    [loss] = info("-e", program, path)["losses"]
    assert 0 < kept < 200 and (loss["lost"], loss["of"]) == (200 - kept, "samples")


def test_through_rtt(tmp_path):
    program, path = tmp_path / "program", tmp_path / "rtt.log"
    run("gcc", *FLAGS, "-DFWTRACE_RTT=1", "-DFWTRACE_RTT_SIZE=65536", HERE / "hosted.c", *SOURCES,
        "-o", program)
    path.write_text(run(program).stdout)
    assert folded_stacks("-e", program, path)["main", "descend", "leaf"] == 100
    assert info("-e", program, path)["gaps"] == 0
