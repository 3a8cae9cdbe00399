"""fwtrace report and flame on a long ETR capture, against the decoder alone."""
import tempfile
from pathlib import Path

from support.measure import Figures, measure
from support.project import BIN, BUILD, run
from support.stb_image import RAW_OPTIONS, full_trace

COPIES = 16

figures = Figures("Views of calls on a long ETR capture of stb_image")
with tempfile.TemporaryDirectory() as name:
    directory = Path(name)
    elf, short = full_trace(directory)
    long = directory / "long.bin"
    long.write_bytes(short.read_bytes() * COPIES)
    run("fwtrace", "snapshot", "-e", elf, *RAW_OPTIONS, "-o", directory / "snapshot", long)

    def view(command, capture):
        return measure([BIN / "fwtrace", command, "-e", elf, *RAW_OPTIONS, "--threads", 1, capture])

    bare = min(float(run(BUILD / "tests/bench/time_decode", directory / "snapshot", 1,
                         1).stdout.split()[2]) for _ in range(3))
    figures.show("the capture", long.stat().st_size / 2**20, "MiB")
    for command in ("report", "flame"):
        cost = view(command, long)
        figures.show(f"{command}, against the bare decode, on one thread", cost.seconds / bare,
                     "times", at_most=3)
        figures.show("  peak memory", cost.mib, "MiB")
        figures.show(f"  against that for 1/{COPIES} of the capture",
                     cost.mib / view(command, short).mib, "times", at_most=1.1)
figures.finish()
