"""genprof and log2dress against their plain counterparts, on the demo's records repeated."""
import re
import tempfile
from pathlib import Path

from support.calls import info
from support.firmware import run_app
from support.measure import Figures, measure
from support.project import BIN, BUILD, run

RECORDS = 5_000_000


def repeat(path, lines, count):
    whole = "".join(lines)
    with path.open("w") as file:
        for _ in range(count // len(lines)):
            file.write(whole)
        file.writelines(lines[:count % len(lines)])
    return path


figures = Figures(f"Function records: a log of {RECORDS:,}")
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    firmware = run_app(folder, "demo", CONFIG_TRACE="y")
    pairs = re.findall(r"~(0x\w+)\((0x\w+)\)", firmware.console)
    records = [f"~{callee}({caller})\n" for callee, caller in pairs]
    log = repeat(folder / "long.log", records, RECORDS)
    addresses = repeat(folder / "addresses", [f"{b}\n{a}\n" for a, b in pairs], RECORDS)
    peer = BUILD / "bench/plain_genprof"
    assert int(run(peer, log).stdout) == info(log)["calls"] == RECORDS

    genprof = [BIN / "genprof", "-o", folder / "gmon.out"]
    log2dress = [BIN / "log2dress", "-e", firmware.elf]
    for command, peer_name, theirs in [
        (genprof, "fscanf and uthash", measure([peer, log])),
        (log2dress, "one addr2line process",
         measure(["arm-none-eabi-addr2line", "-e", firmware.elf], repeats=1, stdin=addresses)),
    ]:
        ours = measure([*command, log], repeats=5)
        figures.show(peer_name, theirs.seconds, "s")
        figures.show(command[0].name, ours.seconds, "s")
        figures.show("  speed against that", theirs.seconds / ours.seconds, "times", at_least=5)

    repeat(log, records, 10 * RECORDS)
    for command in genprof, log2dress:
        cost = measure([*command, log], repeats=1)
        figures.show(f"{command[0].name}, ten times the length", cost.seconds, "s")
        figures.show("  peak memory", cost.mib, "MiB", at_most=50)
figures.finish()
