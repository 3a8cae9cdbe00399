"""Every command on a log of hardware trace, and on one ten times as long."""
import tempfile
from pathlib import Path

from support.firmware import run_app
from support.measure import Figures, measure
from support.project import BIN

TOTALS = ["info", "report", "graph", "flame", "gmon", "callgrind", "annotate", "coverage",
          "autofdo"]
# These write a line or more for each call, instruction or packet, so they get less to read.
LISTINGS = ["tree", "timeline", "flow", "packets"]

figures = Figures("Every command at ten times the length, on dumps of stb_image from an ETR")
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    firmware = run_app(folder, "stb-image", "zynqmp", OPT="-O2", CONFIG_TRACE_ETM="y")
    for commands, boots in (TOTALS, 100), (LISTINGS, 5):
        short, long = folder / "short.log", folder / "long.log"
        short.write_bytes(firmware.log.read_bytes() * boots)
        long.write_bytes(short.read_bytes() * 10)
        figures.show("the longer log", long.stat().st_size / 2**20, "MiB")
        for command in commands:
            words = [BIN / "fwtrace", command, "-e", firmware.elf, "-o", "/dev/null"]
            before, after = measure([*words, short], 2), measure([*words, long], 1)
            figures.show(f"{command}: time ({after.seconds:.2f} s)",
                         after.seconds / before.seconds, "times", at_most=13)
            figures.show(f"  memory ({after.mib:.0f} MiB)", after.mib / before.mib, "times",
                         at_most=1.25)
figures.finish()
