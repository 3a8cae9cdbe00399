"""The CoreSight decoder against OpenCSD, on the largest real capture."""
import shutil
import sys
import tempfile
from pathlib import Path

from support.measure import Figures, measure
from support.project import BIN, BUILD, SHARED, run

SNAPSHOT = SHARED / "corpus" / "snapshots" / "bugfix-exact-match"
OPENCSD = 0  # in place of a number of threads


def decode(copies, threads, repeats):
    """The best speed in MB/s, and the instructions decoded."""
    speeds = []
    for _ in range(repeats):
        size, instructions, seconds, _ = run(BUILD / "tests/bench/time_decode", SNAPSHOT, copies,
                                             threads, timeout=900).stdout.split()
        speeds.append(int(size) / float(seconds) / 1e6)
    return max(speeds), int(instructions)


def compare_libraries(figures, what, copies, target):
    theirs, their_count = decode(copies, OPENCSD, 3 if copies == 1 else 1)
    ours, our_count = decode(copies, 1, 7)
    # The joint between two copies is damage, from which the two recover a little differently.
    if abs(our_count - their_count) > (copies - 1) * 10000:
        sys.exit(f"{our_count} instructions, but libopencsd found {their_count}")
    figures.show(f"libopencsd, {what}", theirs, "MB/s")
    figures.show(f"one thread, {what}", ours, "MB/s")
    figures.show("  against libopencsd", ours / theirs, "times", at_least=target)


def compare_listers(figures, folder):
    theirs = measure(["trc_pkt_lister", "-ss_dir", SNAPSHOT, "-logstdout"], cwd=folder)
    ours = measure([BIN / "fwtrace", "packets", SNAPSHOT], repeats=7)
    figures.show("trc_pkt_lister", theirs.seconds * 1000, "ms")
    figures.show("fwtrace packets", ours.seconds * 1000, "ms")
    figures.show("  against trc_pkt_lister", theirs.seconds / ours.seconds, "times", at_least=10)
    flow = measure([BIN / "fwtrace", "flow", SNAPSHOT])
    figures.show("fwtrace flow, with disassembly", flow.seconds * 1000, "ms")


def decode_a_gibibyte(figures, folder):
    for path in SNAPSHOT.iterdir():
        if path.is_file() and path.name != "cstrace.bin":
            shutil.copyfile(path, folder / path.name)
    trace = (SNAPSHOT / "cstrace.bin").read_bytes()
    with open(folder / "cstrace.bin", "wb") as buffer:
        buffer.writelines(trace for _ in range(2**30 // len(trace)))
    cost = measure([BIN / "fwtrace", "info", folder], repeats=1)
    figures.show("fwtrace info, a 1 GiB buffer", cost.seconds, "s")
    figures.show("  its peak memory", cost.mib, "MiB", at_most=200)


def main():
    figures = Figures("CoreSight decoding (bugfix-exact-match)")
    if not SNAPSHOT.is_dir():
        print("  skipped: the reference corpus is not beside this checkout")
        return
    compare_libraries(figures, "1 MiB", 1, target=10)
    compare_libraries(figures, "64 copies", 64, target=20)
    # They take turns, because a shared machine's speed drifts.
    rounds = [[decode(64, threads, 1)[0] for threads in (1, 2)] for _ in range(25)]
    one, two = map(max, zip(*rounds))
    figures.show("two threads, 64 copies", two, "MB/s")
    figures.show("  against one thread", two / one, "times", at_least=1.6)
    with tempfile.TemporaryDirectory() as folder:
        compare_listers(figures, folder)
        decode_a_gibibyte(figures, Path(folder))
    figures.finish()


if __name__ == "__main__":
    main()
