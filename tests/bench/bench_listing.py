"""The listings of a real 1 MiB buffer, against OpenCSD's lister."""
import sys
import tempfile

from support.measure import Figures, measure
from support.project import BIN, SHARED

SNAPSHOT = SHARED / "corpus/snapshots/bugfix-exact-match"
INSTRUCTIONS = 7581457

figures = Figures("Listings of bugfix-exact-match")
if not SNAPSHOT.is_dir():
    print("  skipped: the reference corpus is not beside this checkout")
    sys.exit()

with tempfile.TemporaryDirectory() as directory:
    lister = measure(["trc_pkt_lister", "-ss_dir", SNAPSHOT, "-logstdout"], cwd=directory)
packets = measure([BIN / "fwtrace", "packets", "--bytes", SNAPSHOT])
flow = measure([BIN / "fwtrace", "flow", SNAPSHOT])

figures.show("fwtrace packets --bytes, against trc_pkt_lister", lister.seconds / packets.seconds,
             "times", at_least=10)
figures.show("fwtrace flow, with disassembly", INSTRUCTIONS / flow.seconds / 1e6, "M lines/s")
figures.finish()
