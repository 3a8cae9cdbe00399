"""What the function tracer costs a Cortex-M3, while stb_image decodes a JPEG and a PNG."""
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from support.firmware import build_app, run_app
from support.measure import Figures
from support.project import run
from support.tracer import ask, calls_lost

RING_SIZE = 8192
RING = {"CONFIG_TRACE": "y", "CONFIG_TRACE_RING": "y", "CONFIG_TRACE_RING_SIZE": RING_SIZE}
PICTURE = {"STB_WIDTH": 48}
SMALL_PICTURE = {"STB_WIDTH": 24}
# QEMU has no probe to empty the buffer, so it holds the whole run.
RTT = {"CONFIG_TRACE_RTT": "y", "CONFIG_TRACE_RTT_SIZE": 1 << 20}
# Sending is not the hooks' work. These files do nothing else.
SENDING = ("fwtrace_drain", "fwtrace_lines", "fwtrace_frame", "fwtrace_notice")
NO_EXTRAS = {"CONFIG_TRACE_CRASH_DUMP": "n", "CONFIG_TRACE_RING_CONSOLE_LINES": "n"}
# Still timed, streamed and safe under interrupts.
SMALLEST = {**NO_EXTRAS, "CONFIG_TRACE_RTT": "y", "CONFIG_TRACE_RING_SMALL": "y"}
SECTION = re.compile(r"^ \.(?:text|rodata|data)\S*\s+0x\w+\s+0x(\w+) \S*/trace/(\w+)\.c\.o$",
                     re.MULTILINE)
PARTS = {
    "fwtrace_hooks": "hooks",
    "fwtrace": "shadow stack",
    "fwtrace_ring": "ring",
    "fwtrace_start": "start and calibration",
    "fwtrace_drain": "sending",
    "fwtrace_lines": "packing",
    "fwtrace_frame": "framing",
    "fwtrace_notice": "naming the image",
    "fwtrace_notes": "crash dump",
    "fwtrace_console": "console lines",
}


def functions_in(elf, folders):
    """The start, size and source file of each function that comes from these folders."""
    table = run("arm-none-eabi-nm", "-S", "-l", elf).stdout
    return [(int(start, 16) & ~1, int(size, 16), file) for start, size, file in re.findall(
        rf"^(\w+) (\w+) [tTW] \S+\t\S*firmware/(?:{folders})/(\w+)\.[ch]:", table, re.MULTILINE)]


def runtime_functions(elf):
    return functions_in(elf, "trace")


def sending_functions(elf):
    """The runtime, the port, and the console down to the UART."""
    return functions_in(elf, "trace|trace_port") + [
        function for function in functions_in(elf, r"[\w/]+")
        if re.search("^console|uart", function[2])]


def symbol(elf, name):
    """Its address and size."""
    found = re.search(rf"^(\w+) (\w+) \w {name}$", run("arm-none-eabi-nm", "-S", elf).stdout, re.M)
    return int(found[1], 16) & ~1, int(found[2], 16)


def executed(elf, log, functions):
    """The address of each instruction that QEMU runs in these functions, in order."""
    ranges = ",".join(f"{start:#x}+{size:#x}" for start, size, *_ in functions)
    end = symbol(elf, "platform_halt")[0]
    qemu = subprocess.Popen(
        ["timeout", "600", "qemu-system-arm", "-M", "mps2-an385", "-display", "none", "-monitor",
         "none", "-serial", f"file:{log}", "-icount", "6", "-singlestep", "-d", "exec,nochain",
         "-dfilter", f"{ranges},{end:#x}+2", "-kernel", elf],
        stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
    before = None
    with qemu:
        for line in qemu.stderr:
            if not line.startswith(b"Trace"):
                continue
            address = int(line.split(b"/")[1], 16)
            if address == end:
                break
            # With -icount, an instruction that reads a device is begun twice.
            if address != before:
                yield address
            before = address
        qemu.terminate()
        qemu.stderr.read()


def count_instructions(elf, log, functions):
    return sum(1 for _ in executed(elf, log, functions))


def longest_masked(elf, log):
    """The most instructions from a CPSID to its MSR, between the app's calls of measure_here()."""
    code = run("arm-none-eabi-objdump", "-d", "--no-show-raw-insn", elf).stdout
    masks, unmasks = ({int(at, 16) for at in re.findall(rf"(?im)^ *(\w+):\t{text}", code)}
                      for text in ("cpsid", r"msr\tprimask"))
    marker = symbol(elf, "measure_here")
    longest = length = markers = 0
    for address in executed(elf, log, runtime_functions(elf) + [marker]):
        markers += address == marker[0]
        if markers == 1 and (length or address in masks):
            longest = max(longest, length + 1)
            length = 0 if address in unmasks else length + 1
    assert markers == 2 and longest
    return longest


def show_streaming(figures, out):
    elf = build_app(out, "stb-image", **RING, **SMALL_PICTURE).elf
    instructions = count_instructions(elf, out / "all.log", sending_functions(elf))
    events = 2 * ask("info", out / "all.log")["calls"]
    figures.show("ring: each event, with sending it on a console", instructions / events, "instr",
                 at_most=250)
    elf = build_app(out, "stb-image", **RING, **SMALL_PICTURE, **RTT).elf
    assert 8 * events < RTT["CONFIG_TRACE_RTT_SIZE"]
    instructions = count_instructions(elf, out / "rtt.log", runtime_functions(elf))
    figures.show("ring: each event, with sending it over RTT", instructions / events, "instr",
                 at_most=100)


def show_six_tasks(figures, out):
    for name, options in ("streaming", {}), ("flight recorder",
                                             {"CONFIG_TRACE_RING_FLIGHT_RECORDER": "y"}):
        elf = build_app(out, "tracer_budget", **options).elf
        figures.show(f"six tasks, {name}: longest time masked, after the start",
                     longest_masked(elf, out / "tasks.log"), "instr", at_most=150)
        stack = int(re.search(r"stack=(\d+)", (out / "tasks.log").read_text())[1])
        figures.show(f"six tasks, {name}: stack of a task that does not send", stack, "bytes",
                     at_most=128)
    figures.show("six tasks: RAM", symbol(elf, "fwtrace_cores")[1], "bytes", at_most=3072)
    elf = build_app(out, "tracer_budget", **{**SMALLEST, **RTT}, CONFIG_TRACE_RING_SIZE=2048).elf
    figures.show("six tasks, the smallest ring: longest time masked",
                 longest_masked(elf, out / "tasks.log"), "instr")


def code_sizes(elf, needed="hooks"):
    """The bytes of code and constants in each part of the runtime, from the link map."""
    kept = elf.with_suffix(".map").read_text().split("Linker script and memory")[1]
    sizes = Counter()
    for size, file in SECTION.findall(kept):
        sizes[PARTS.get(file, file)] += int(size, 16)
    assert sizes[needed], f"the link map names no {needed}"
    return sizes


def main():
    figures = Figures("The function tracer on a Cortex-M3 (stb_image, -Os)")
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)

        streamed = run_app(out, "stb-image", **RING, **PICTURE)
        info = ask("info", streamed.log)
        assert not info["gaps"]
        events = 2 * info["calls"]
        sent = sum(len(line) + 1 for line in streamed.console.splitlines() if line.startswith("~"))
        sizes = code_sizes(streamed.elf)

        elf = build_app(out, "stb-image", **RING, **PICTURE,
                        CONFIG_TRACE_RING_FLIGHT_RECORDER="y").elf
        instructions = count_instructions(elf, out / "flight.log", [
            function for function in runtime_functions(elf) if function[2] not in SENDING])
        info = ask("info", out / "flight.log")
        assert 2 * (info["calls"] + calls_lost(info)) == events

        figures.show("ring: events", events, "")
        figures.show("ring: in the hooks, for each event", instructions / events, "instr",
                     at_most=30)
        figures.show("ring: RAM for each event that a full ring holds",
                     RING_SIZE / (2 * info["calls"]), "bytes", at_most=8)
        figures.show("ring: on the console for each event, framing included", sent / events,
                     "bytes", at_most=5)
        figures.show("ring: all the runtime's code, with the default options",
                     sum(sizes.values()), "bytes")
        for part, size in sizes.most_common():
            figures.show(f"ring:   {part}", size, "bytes")
        elf = build_app(out, "hello", **RING, **NO_EXTRAS).elf
        figures.show("ring: without the crash dump and console lines",
                     sum(code_sizes(elf).values()), "bytes")
        elf = build_app(out, "hello", **RING, **SMALLEST).elf
        figures.show("ring: the smallest, which also has RTT and RING_SMALL",
                     sum(code_sizes(elf).values()), "bytes", at_most=3072)
        show_streaming(figures, out)
        show_six_tasks(figures, out / "tasks")
        for mode in ("TEXT", "COUNT"):
            elf = build_app(out, "hello", CONFIG_TRACE="y", **{f"CONFIG_TRACE_{mode}": "y"}).elf
            figures.show(f"{mode.lower()}: all code", sum(code_sizes(elf).values()), "bytes")
    figures.finish()


if __name__ == "__main__":
    main()
