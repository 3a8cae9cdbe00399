"""log2dress, checked by addr2line."""
import os
import re
import select
import shutil
import subprocess

import pytest

from support.calls import trace_on_host
from support.project import BIN, run


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """The ELF, one record, and what addr2line makes of that."""
    elf, log = trace_on_host(tmp_path_factory.mktemp("dress"),
                             "void leaf(void)\n{\n}\nint main(void)\n{\n\tleaf();\n\treturn 0;\n}")
    record = log.read_text().splitlines()[1]
    callee, caller = (int(address, 16) for address in re.findall("0x(\\w+)", record))
    lines = run("addr2line", "-e", elf, hex(caller - 1), hex(callee)).stdout.split()
    assert lines[0].endswith("program.c:6")
    return elf, record, " calls ".join(lines)


def test_other_text_passes_unchanged(program):
    elf, record, dressed = program
    log = b"\xff\0noise ~ ~0x\r\n\033[1m[1.5] @\033[0m\r\n\n@ then @\r~0x0010\nend"
    result = run("log2dress", "-e", elf, "-", input=log.replace(b"@", record.encode()), text=False)
    assert result.stdout == log.replace(b"@", dressed.encode())


def test_records_that_touch_get_a_line_each(program):
    elf, record, dressed = program
    assert run("log2dress", "-e", elf, input=record * 2).stdout == f"{dressed}\n{dressed}"


def test_live_pipe(program):
    elf, record, dressed = program
    with subprocess.Popen([BIN / "log2dress", "-e", elf, "-"], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, bufsize=0) as process:
        for sent, expected in ("$ ", "$ "), (record + "\n", dressed + "\n"), ("ok\n", "ok\n"):
            process.stdin.write(sent.encode())
            assert select.select([process.stdout], [], [], 60)[0], "output was held back"
            assert process.stdout.read(4096) == expected.encode()
        process.stdin.close()
    assert process.returncode == 0


def test_default_image(program, tmp_path):
    elf, record, dressed = program
    environment = {**os.environ, "FWTRACE_ELF": str(elf)}
    result = run("log2dress", input=record, env=environment)
    assert result.stdout == dressed and f"{elf}, from $FWTRACE_ELF" in result.stderr

    del environment["FWTRACE_ELF"]
    (tmp_path / "bin").mkdir()
    installed = shutil.copy(BIN / "log2dress", tmp_path / "bin")
    options = {"input": record, "env": environment, "cwd": tmp_path}
    assert "no image" in run(installed, status=1, **options).stderr
    (tmp_path / "build").mkdir()
    (tmp_path / "build/last-firmware.elf").symlink_to(elf)
    result = run(installed, **options)
    assert result.stdout == dressed and f"{elf}, the last image built here" in result.stderr


def test_without_line_numbers_it_gives_names(program, tmp_path):
    elf, record, _ = program
    run("strip", "-g", elf, "-o", tmp_path / "bare")
    result = run("log2dress", "-e", tmp_path / "bare", input=record)
    assert result.stdout == "main calls leaf" and "compile with -g" in result.stderr


def test_full_disk(program):
    elf, record, _ = program
    for count in 1, 10000:
        result = run("log2dress", "-e", elf, "-o", "/dev/full", input=record * count, status=1)
        assert "No space left on device" in result.stderr
