"""Where things are, and how tests run programs."""
import fcntl
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FWTRACE_BUILD", ROOT / "build"))
BIN = BUILD / "bin"
SHARED = Path(os.environ.get("FWTRACE_SHARED", ROOT.parent / "shared"))


def made_once(tmp_path_factory, name, make):
    """A directory that make(directory) fills once for all the workers of a test run."""
    root = tmp_path_factory.getbasetemp()
    directory = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / name
    with open(f"{directory}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (directory / "made").exists():
            make(directory)
            (directory / "made").touch()
    return directory


def run(*command, status=0, text=True, timeout=300, **options):
    """Runs a command, ours by its bare name, and checks its exit status unless that is None."""
    words = [str(word) for word in command]
    if (BIN / words[0]).is_file():
        words[0] = str(BIN / words[0])
        # Without -e our tools try the last image built, which any other test may have replaced.
        options.setdefault("env", {**os.environ, "FWTRACE_ELF": os.devnull})
    if text:
        options.update(encoding="utf-8", errors="replace")
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(words, capture_output=True, timeout=timeout, **options)
    assert status is None or result.returncode == status, (
        f"{' '.join(words)} exited with {result.returncode}\n"
        f"{result.stdout[-2000:]}\n{result.stderr[-4000:]}")
    return result
