"""The views of totals on a long ETR capture, against the decoder alone."""
import tempfile
from pathlib import Path

from support.measure import Figures, measure
from support.project import BIN
from support.stb_image import RAW_OPTIONS, bare_decode, long_trace

COPIES = 16
ROUNDS = 7

figures = Figures("Views of a long ETR capture of stb_image, each on one thread")
with tempfile.TemporaryDirectory() as name:
    directory = Path(name)
    elf, short, long = long_trace(directory, COPIES)

    def view(command, capture):
        return measure([BIN / "fwtrace", command, "-e", elf, *RAW_OPTIONS, "--threads", 1,
                        "-o", "/dev/null", capture], repeats=1)

    # They take turns, because a shared machine's speed drifts.
    bare, costs = [], {command: [] for command in ("report", "flame", "autofdo")}
    for _ in range(ROUNDS):
        bare.append(bare_decode(directory, 1))
        for command, runs in costs.items():
            runs.append(view(command, long))
    figures.show("the capture", long.stat().st_size / 2**20, "MiB")
    figures.show("bare decode", min(bare), "s")
    for command, runs in costs.items():
        cost = min(runs, key=lambda run: run.seconds)
        figures.show(f"{command}, against that", cost.seconds / min(bare), "times", at_most=3)
        figures.show(f"  memory ({cost.mib:.0f} MiB), against 1/{COPIES} of the capture",
                     cost.mib / view(command, short).mib, "times", at_most=1.1)
figures.finish()
