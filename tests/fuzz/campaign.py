"""campaign.py BUILD SECONDS JOBS [TARGET...]: what `make fuzz` runs."""
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzz import seeds
from support.project import ROOT, SHARED

# One input frees far less than this, and memory that is used again need not be mapped again.
ASAN_OPTIONS = "quarantine_size_mb=16:malloc_context_size=6"


def gather_seeds(build):
    if not (build / "seeds.done").exists():
        for folder in (ROOT / "tests/fixtures", build / "test-output", SHARED / "corpus"):
            seeds.save(seeds.harvest(folder), build / "seeds")
        (build / "seeds.done").touch()


def fuzz(build, target, seconds):
    """Prints what the run took, and returns whether it found nothing."""
    grown, log = build / "grown" / target, build / f"{target}.log"
    grown.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    with open(log, "w") as output:
        process = subprocess.Popen(
            [build / "fuzzer", f"--target={target}", f"-max_total_time={seconds}",
             f"-max_len={seeds.SIZE_MAX}", "-timeout=60", "-rss_limit_mb=1024",
             "-print_final_stats=1", f"-artifact_prefix={build}/{target}-", grown,
             build / "seeds" / target], cwd=ROOT, stdout=output, stderr=output,
            env={"ASAN_OPTIONS": ASAN_OPTIONS, **os.environ})
        _, status, usage = os.wait4(process.pid, 0)
    runs = re.findall(r"number_of_executed_units: (\d+)", log.read_text(errors="replace"))
    wall, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    print(f"{target:9}{wall:5.0f} s wall {cpu:5.0f} s CPU {runs[-1] if runs else '?':>9} runs ",
          f"FAILED: see {log}" if status else "ok", flush=True)
    return not status


def main(build, seconds, jobs, *targets):
    build = Path(build).resolve()
    if not set(targets) <= set(seeds.TARGETS):
        sys.exit(f"FUZZ takes any of: {' '.join(seeds.TARGETS)}")
    gather_seeds(build)
    with ThreadPoolExecutor(int(jobs)) as pool:
        passed = list(pool.map(lambda name: fuzz(build, name, seconds), targets or seeds.TARGETS))
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
