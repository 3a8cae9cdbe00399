"""A capture that arrives one byte at a time gives what the file gives."""
import os
import subprocess

import pytest

from support.captures import a64_trace, frames, sysrq_dump
from support.project import BIN, run

DATA = frames((0x10, a64_trace() * 3))


def trickle(command, data, directory):
    # With O_DIRECT, each read of a pipe returns what one write put in.
    reader, writer = os.pipe2(os.O_DIRECT)
    with open(directory / "out", "w") as out, subprocess.Popen(
            [BIN / "fwtrace", *command, "-"], stdin=reader, stdout=out) as process:
        os.close(reader)
        with open(writer, "wb", buffering=0) as pipe:
            for byte in data:
                pipe.write(bytes([byte]))
    assert process.returncode == 0
    return (directory / "out").read_text()


@pytest.mark.parametrize("form", ["raw", "swapped", "xxd", "sysrq", "utf-16"])
def test_buffers_and_hex_dumps(tmp_path, a64_elf, form):
    data = {
        "raw": DATA,
        "swapped": b"".join(DATA[i:i + 4][::-1] for i in range(0, len(DATA), 4)),
        "xxd": run("xxd", input=DATA, text=False).stdout,
        "sysrq": sysrq_dump(DATA, "[ 1.5] ").replace("\n", "\r\n").encode(),
        "utf-16": sysrq_dump(DATA).encode("utf-16"),
    }[form]
    (tmp_path / "trace").write_bytes(DATA)
    for command in ["packets", "--frames", "--core=a53"], ["flow", "--core=a53", "-e", a64_elf]:
        want = run("fwtrace", *command, tmp_path / "trace").stdout
        assert trickle(command + ["--reverse-words"] * (form == "swapped"), data, tmp_path) == want


def test_perf_data(corpus, tmp_path):
    path = corpus / "perf/perf_with_unformatted_trace.data"
    want = run("fwtrace", "packets", path).stdout
    assert trickle(["packets"], path.read_bytes(), tmp_path) == want
