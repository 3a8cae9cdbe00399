"""fwtrace autofdo on a long ETR capture, against the decoder alone."""
import tempfile
from pathlib import Path

from support.measure import Figures, measure
from support.project import BIN
from support.stb_image import RAW_OPTIONS, bare_decode, long_trace

COPIES = 16

figures = Figures("autofdo on a long ETR capture of stb_image")
with tempfile.TemporaryDirectory() as name:
    directory = Path(name)
    elf, short, long = long_trace(directory, COPIES)

    def autofdo(capture, threads):
        return measure([BIN / "fwtrace", "autofdo", "-e", elf, *RAW_OPTIONS, "--threads", threads,
                        "-o", directory / "profile.afdo", capture])

    figures.show("the capture", long.stat().st_size / 2**20, "MiB")
    for threads in (1, 2):
        bare = bare_decode(directory, threads)
        figures.show(f"against the bare decode, with --threads {threads}",
                     autofdo(long, threads).seconds / bare, "times", at_most=3)
    once, often = autofdo(short, 1).mib, autofdo(long, 1).mib
    figures.show("peak memory", often, "MiB")
    figures.show(f"against that for 1/{COPIES} of the capture", often / once, "times", at_most=1.1)
figures.finish()
