"""Whole commands on real captures, from the file to the output, against bare loops."""
import re
import sys
import tempfile
from pathlib import Path

from support.calls import info
from support.measure import Figures, measure
from support.project import BIN, BUILD, SHARED, run

SNAPSHOT = SHARED / "corpus" / "snapshots" / "bugfix-exact-match"
BOOT_LOG = SHARED / "corpus" / "coreboot" / "boot.log"
COPIES = 32
RECORDS = 5_000_000
ROUNDS = 15


def best_times(commands):
    """They take turns, because a shared machine's speed drifts."""
    rounds = [[measure(command, repeats=1).seconds for command in commands] for _ in range(ROUNDS)]
    return map(min, zip(*rounds))


def time_views(figures, folder):
    snapshot = folder / "snapshot"
    snapshot.mkdir()
    for path in SNAPSHOT.iterdir():
        if path.is_file():
            copies = COPIES if path.name == "cstrace.bin" else 1
            (snapshot / path.name).write_bytes(path.read_bytes() * copies)
    _, instructions, seconds, _ = run(BUILD / "tests/bench/time_decode", snapshot, 1, 0,
                                      timeout=900).stdout.split()
    # The joint between two copies is damage, from which the two recover a little differently.
    if abs(info(snapshot)["instructions"] - int(instructions)) > (COPIES - 1) * 10000:
        sys.exit(f"libopencsd found other than our number of instructions: {instructions}")

    def view(name, threads):
        return [BIN / "fwtrace", name, "--threads", threads, "-o", folder / "output", snapshot]

    targets = {"info": 20, "report": 15, "flame": 15}
    twice_at_once = ["sh", "-c", '"$@" & "$@" && wait $!', "sh", *view("info", 1)]
    *times, two_threads, two_processes = best_times(
        [*(view(name, 1) for name in targets), view("info", 2), twice_at_once])
    figures.show(f"libopencsd counts the ranges of {COPIES} copies of {SNAPSHOT.name}",
                 float(seconds), "s")
    for (name, target), ours in zip(targets.items(), times):
        figures.show(f"fwtrace {name}, one thread ({ours:.2f} s), against that",
                     float(seconds) / ours, "times", at_least=target)
    figures.show(f"fwtrace info, two threads ({two_threads:.2f} s), against one",
                 times[0] / two_threads, "times", at_least=1.5)
    figures.show("  the machine's limit: two processes at once, against in turn",
                 2 * times[0] / two_processes, "times")


def time_genprof(figures, folder):
    records = re.findall(rb"~0x\w+\(0x\w+\)\r?\n", BOOT_LOG.read_bytes())
    copies, rest = divmod(RECORDS, len(records))
    log = folder / "long.log"
    log.write_bytes(b"".join(records) * copies + b"".join(records[:rest]))
    peer = [BUILD / "bench/scanf_loop", log]
    assert int(run(*peer).stdout.split()[0]) == info(log)["calls"] == RECORDS

    theirs, ours = best_times([peer, [BIN / "genprof", "-o", folder / "gmon.out", log]])
    figures.show(f"fscanf reads coreboot's records, repeated to {RECORDS:,}", theirs, "s")
    figures.show(f"genprof ({ours:.3f} s), against that", theirs / ours, "times", at_least=8)


def main():
    figures = Figures("Whole commands on real captures")
    if not SNAPSHOT.is_dir():
        print("  skipped: the reference corpus is not beside this checkout")
        return
    with tempfile.TemporaryDirectory() as name:
        time_views(figures, Path(name))
        time_genprof(figures, Path(name))
    figures.finish()


if __name__ == "__main__":
    main()
