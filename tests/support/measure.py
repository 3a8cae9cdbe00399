"""Timing and reporting for the benchmarks."""
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass


@dataclass
class Cost:
    seconds: float
    mib: float


def measure(command, repeats=3, stdin=None, **options):
    """The best wall time and the peak memory of a command whose output is thrown away."""
    best = Cost(float("inf"), 0)
    for _ in range(repeats):
        # A child of Python inherits Python's peak memory; a child of GNU time does not.
        with tempfile.NamedTemporaryFile("r") as usage, open(stdin or "/dev/null") as source:
            start = time.perf_counter()
            result = subprocess.run(
                ["/usr/bin/time", "-f", "%M", "-o", usage.name, *map(str, command)],
                stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **options)
            seconds = time.perf_counter() - start
            if result.returncode:
                sys.exit(f"{command} failed:\n{result.stderr.decode(errors='replace')}")
            best = Cost(min(best.seconds, seconds), max(best.mib, int(usage.read()) / 1024))
    return best


class Figures:
    """Prints figures beside their targets. finish() exits 1 if one was missed."""

    def __init__(self, title):
        self.missed = 0
        print(f"\n{title}", flush=True)

    def show(self, what, value, unit, at_least=None, at_most=None):
        verdict = ""
        if at_least is not None or at_most is not None:
            met = value >= at_least if at_most is None else value <= at_most
            target = f">= {at_least}" if at_most is None else f"<= {at_most}"
            verdict = f"target {target}: {'met' if met else 'MISSED'}"
            self.missed += not met
        number = f"{value}" if isinstance(value, int) else f"{value:.2f}"
        print(f"  {what:<62}{number:>10} {unit:<8}{verdict}".rstrip(), flush=True)

    def finish(self):
        sys.exit(1 if self.missed else 0)
