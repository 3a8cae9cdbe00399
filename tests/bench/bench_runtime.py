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
# Sending is not the hooks' work. These files do nothing else.
SENDING = ("fwtrace_drain", "fwtrace_bits", "fwtrace_frame", "fwtrace_notice")
# Still timed, streamed and safe under interrupts.
SMALLEST = {"CONFIG_TRACE_CRASH_DUMP": "n", "CONFIG_TRACE_RING_CONSOLE_LINES": "n"}
PARTS = {
    "fwtrace_hooks": "hooks",
    "fwtrace": "shadow stack",
    "fwtrace_ring": "ring, start and calibration",
    "fwtrace_drain": "packing",
    "fwtrace_bits": "packing",
    "fwtrace_frame": "framing",
    "fwtrace_notice": "naming the image",
    "fwtrace_notes": "crash dump",
    "fwtrace_console": "console lines",
}


def runtime_functions(elf):
    """The start, size and source file of each function that comes from firmware/trace/."""
    table = run("arm-none-eabi-nm", "-S", "-l", elf).stdout
    return [(int(start, 16) & ~1, int(size, 16), file) for start, size, file in re.findall(
        r"^(\w+) (\w+) [tTW] \S+\t\S*firmware/trace/(\w+)\.[ch]:", table, re.MULTILINE)]


def instructions_in_hooks(elf, log):
    """QEMU lists each instruction that runs in the runtime: its slow paths and start-up too."""
    ranges = ",".join(f"{start:#x}+{size:#x}" for start, size, file in runtime_functions(elf)
                      if file not in SENDING)
    halt = re.search(r"^(\w+) T platform_halt$", run("arm-none-eabi-nm", elf).stdout, re.MULTILINE)
    end = int(halt[1], 16) & ~1
    qemu = subprocess.Popen(
        ["timeout", "600", "qemu-system-arm", "-M", "mps2-an385", "-display", "none", "-monitor",
         "none", "-serial", f"file:{log}", "-icount", "6", "-singlestep", "-d", "exec,nochain",
         "-dfilter", f"{ranges},{end:#x}+2", "-kernel", elf],
        stdin=subprocess.DEVNULL, stderr=subprocess.PIPE)
    count, before = 0, None
    with qemu:
        for line in qemu.stderr:
            if not line.startswith(b"Trace"):
                continue
            address = line.split(b"/")[1]
            if int(address, 16) == end:
                break
            # With -icount, an instruction that reads a device is begun twice.
            count += address != before
            before = address
        qemu.terminate()
        qemu.stderr.read()
    return count


def code_sizes(elf):
    sizes = Counter()
    for _, size, file in runtime_functions(elf):
        sizes[PARTS.get(file, file)] += size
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
        instructions = instructions_in_hooks(elf, out / "flight.log")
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
                     sum(sizes.values()), "bytes", at_most=2048)
        for part, size in sizes.most_common():
            figures.show(f"ring:   {part}", size, "bytes")
        elf = build_app(out, "hello", **RING, **SMALLEST).elf
        figures.show("ring: all code, without the crash dump and console lines",
                     sum(code_sizes(elf).values()), "bytes")
        for mode in ("TEXT", "COUNT"):
            elf = build_app(out, "hello", CONFIG_TRACE="y", **{f"CONFIG_TRACE_{mode}": "y"}).elf
            figures.show(f"{mode.lower()}: all code", sum(code_sizes(elf).values()), "bytes")
    figures.finish()


if __name__ == "__main__":
    main()
