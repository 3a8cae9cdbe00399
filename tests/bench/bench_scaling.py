"""Every command on a log, and on one ten times as long."""
import tempfile
from pathlib import Path

from support.firmware import run_app
from support.measure import Figures, measure
from support.project import BIN

TOTALS = ["info", "report", "graph", "flame", "gmon", "callgrind", "annotate", "coverage",
          "autofdo", "diff"]
# These write a line or more for each call, instruction or packet, so they get less to read.
LISTINGS = ["tree", "timeline", "flow", "packets"]
# It writes files for each dump.
COPIES = ["snapshot"]
OF_RECORDS = ["info", "report", "graph", "flame", "gmon", "callgrind", "diff", "tree", "timeline"]


def cost_of(command, elf, log, repeats):
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "snapshot") if command == "snapshot" else "/dev/null"
        captures = [log, log] if command == "diff" else [log]
        return measure([BIN / "fwtrace", command, "-e", elf, "-o", output, *captures], repeats)


def scale(figures, firmware, commands, boots):
    short, long = (firmware.log.with_name(name) for name in ("short.log", "long.log"))
    short.write_bytes(firmware.log.read_bytes() * boots)
    long.write_bytes(short.read_bytes() * 10)
    figures.show("the longer log", long.stat().st_size / 2**20, "MiB")
    for command in commands:
        before = cost_of(command, firmware.elf, short, 2)
        after = cost_of(command, firmware.elf, long, 2)
        figures.show(f"{command}: time ({after.seconds:.2f} s)", after.seconds / before.seconds,
                     "times", at_most=13)
        figures.show(f"  memory ({after.mib:.0f} MiB)", after.mib / before.mib, "times",
                     at_most=1.25)


figures = Figures("Every command at ten times the length, on dumps of stb_image from an ETR")
with tempfile.TemporaryDirectory() as name:
    firmware = run_app(Path(name, "trace"), "stb-image", "zynqmp", OPT="-O2", CONFIG_TRACE_ETM="y")
    for commands, boots in (TOTALS, 100), (LISTINGS, 5), (COPIES, 20):
        scale(figures, firmware, commands, boots)
    print("The same on the demo's ring records")
    firmware = run_app(Path(name, "ring"), "demo", CONFIG_TRACE="y", CONFIG_TRACE_RING="y")
    scale(figures, firmware, OF_RECORDS, 100)
figures.finish()
