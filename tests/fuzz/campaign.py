"""campaign.py BUILD SECONDS JOBS [TARGET...]: what `make fuzz` runs."""
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzz import seeds
from support import itm
from support.project import ROOT, SHARED

# One input frees far less than this, and memory that is used again need not be mapped again.
ASAN_OPTIONS = "quarantine_size_mb=16:malloc_context_size=6"


def gather_seeds(build):
    if not (build / "seeds.done").exists():
        with tempfile.TemporaryDirectory() as made:
            for name, stream in itm.EXAMPLES.items():
                itm.write_snapshot(Path(made, name), stream)
            seeds.save(seeds.harvest(Path(made)), build / "seeds")
        for folder in (ROOT / "tests/fixtures", build / "test-output", SHARED / "corpus"):
            seeds.save(seeds.harvest(folder), build / "seeds")
        (build / "seeds.done").touch()


def cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def stop_after(process, seconds):
    """Counts CPU time, so that a busy machine makes the run longer and not shallower."""
    used = 0
    while process.poll() is None:
        used = cpu_seconds(process.pid)
        if used >= seconds:
            process.send_signal(signal.SIGUSR1)  # libFuzzer's request for a clean exit
            process.wait()
        time.sleep(1)
    return used


def fuzz(build, target, seconds):
    """Prints what the run took, and returns whether it found nothing."""
    grown, log = build / "grown" / target, build / f"{target}.log"
    grown.mkdir(parents=True, exist_ok=True)
    started = time.monotonic()
    with open(log, "w") as output:
        process = subprocess.Popen(
            [build / "fuzzer", f"--target={target}", f"-max_len={seeds.SIZE_MAX}", "-timeout=60",
             "-rss_limit_mb=1024", "-print_final_stats=1", f"-artifact_prefix={build}/{target}-",
             grown, build / "seeds" / target], cwd=ROOT, stdout=output, stderr=output,
            env={"ASAN_OPTIONS": ASAN_OPTIONS, **os.environ})
        cpu = stop_after(process, seconds)
    runs = re.findall(r"number_of_executed_units: (\d+)", log.read_text(errors="replace"))
    wall = time.monotonic() - started
    print(f"{target:9}{wall:5.0f} s wall {cpu:5.0f} s CPU {runs[-1] if runs else '?':>9} runs ",
          f"FAILED: see {log}" if process.returncode else "ok", flush=True)
    return not process.returncode


def main(build, seconds, jobs, *targets):
    build = Path(build).resolve()
    if not set(targets) <= set(seeds.TARGETS):
        sys.exit(f"FUZZ takes any of: {' '.join(seeds.TARGETS)}")
    gather_seeds(build)
    with ThreadPoolExecutor(int(jobs)) as pool:
        passed = list(pool.map(lambda name: fuzz(build, name, int(seconds)),
                               targets or seeds.TARGETS))
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
