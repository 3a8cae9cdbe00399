"""What -o leaves behind when a run goes wrong."""
import os
import shutil
import signal
import subprocess

import pytest

from support.project import BIN, ROOT, run

FIXTURES = ROOT / "tests/fixtures/v1"


def test_a_killed_run_leaves_the_old_file_and_no_other(tmp_path):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        pytest.skip("this file system has no unnamed files")
    output = tmp_path / "dressed.log"
    output.write_text("old")
    with subprocess.Popen([BIN / "log2dress", "-e", FIXTURES / "dump.elf", "-o", output, "-"],
                          stdin=subprocess.PIPE) as process:
        # More than a pipe holds, so the program is at work when this returns.
        process.stdin.write(b"some text\n" * 200_000)
        process.stdin.flush()
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("command", [["fwtrace", "report"], ["fwtrace", "flow"], ["genprof"]])
@pytest.mark.parametrize("name", ["dump.log", "dump.elf"])
def test_an_input_is_not_replaced(tmp_path, command, name):
    for each in "dump.log", "dump.elf":
        shutil.copy(FIXTURES / each, tmp_path)
    result = run(*command, "-e", "dump.elf", "-o", tmp_path / name, "dump.log", cwd=tmp_path,
                 status=2)
    assert f"{name}: is an input" in result.stderr
    assert (tmp_path / name).read_bytes() == (FIXTURES / name).read_bytes()


@pytest.mark.parametrize("command", [
    "fwtrace report -e dump.elf@0 -o dump.elf dump.log",
    "fwtrace diff --old-elf dump.elf@0 -o dump.elf dump.log dump.log",
    "log2dress -e dump.elf -o dump.elf dump.log",
    "log2dress -o dump.elf dump.log",
    "genprof -o dump.elf dump.log",
    "fwtrace-vboard --board stm32h743 --executed dump.elf dump.elf",
])
def test_an_image_is_not_replaced_however_it_was_named(tmp_path, command):
    for each in "dump.log", "dump.elf":
        shutil.copy(FIXTURES / each, tmp_path)
    result = run(*command.split(), cwd=tmp_path, status=2,
                 env={**os.environ, "FWTRACE_ELF": "dump.elf"})
    assert "dump.elf: is an input" in result.stderr
    assert (tmp_path / "dump.elf").read_bytes() == (FIXTURES / "dump.elf").read_bytes()
