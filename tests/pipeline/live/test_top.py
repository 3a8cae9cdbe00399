"""`fwtrace top`. The table of the whole run, which ends its output, must agree with `report`."""
import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios

import pytest

from support import samples
from support.calls import report_rows
from support.live import PATIENCE, wait_for
from support.probe import FakeOpenOcd
from support.project import BIN, ROOT, run

FIXTURES = ROOT / "tests/fixtures/v2"
HOSTILE = "\x1b]0;x\x07\u009b2J"


def tables(text):
    """Of the last output: the title, the losses, and {heading: {name: columns}}."""
    head, *parts = re.split(r"\n\n(?= )", re.split(r"\n\n(?=\S)", text.rstrip())[-1])
    found = {}
    for heading, *rows in map(str.splitlines, parts):
        kind = heading.split()[-1]
        at = heading.rindex(kind)
        found[kind] = {row[at:]: row[:at].split() for row in rows}
    return *head.splitlines(), found


def top(capture, *arguments, **options):
    result = run("fwtrace", "top", "--stdin", "--top", 999, *arguments, input=capture, text=False,
                 **options)
    return tables(result.stdout.decode())


@pytest.mark.parametrize("name", ["text", "ring", "counts", "rtt", "dump"])
def test_every_kind_of_log_agrees_with_report(tmp_path, name):
    log = FIXTURES / f"{name}.log"
    elf = log.with_suffix(".elf")
    image = ["-e", elf] if elf.exists() else ["--symbols", log.with_suffix(".sym")]
    shown = top(log.read_bytes(), *image, "-o", tmp_path / "saved")[2]["function"]
    rows = report_rows(*image, log)
    whole = sum(row.get("self") or 0 for row in rows.values())

    assert (tmp_path / "saved").read_bytes() == log.read_bytes()
    assert {name: int(row[-1]) for name, row in shown.items() if row[-1] != "0"} == {
        name: row["calls"] for name, row in rows.items() if row["calls"]} != {}
    for name, columns in shown.items() if whole else ():
        assert columns[0] == f"{100 * rows[name]['self'] / whole:.1f}"
        assert columns[-2] == f"{100 * rows[name]['total'] / whole:.1f}"


def sampled_tasks():
    items = [(samples.SET, 0, 1), *samples.named("idle", 0), *samples.pc(0x1000) * 5,
             (samples.SET, 1, 7), (samples.SET, 0, 2), *samples.named(HOSTILE, 0),
             *samples.pc(0x2000) * 3, *samples.pc(0x3000, exception=15) * 2]
    return samples.log(items).encode()


def test_tasks_interrupts_and_losses():
    title, losses, found = top(sampled_tasks())
    assert "10 samples, shares within" in title
    assert re.fullmatch(r"LOSSES: 1; .*could not send its samples.* \(1\)", losses)
    assert found["task"] == {"idle": ["50.0", "5"],
                             "\ufffd]0;x\ufffd\ufffd\ufffd2J": ["30.0", "3"]}
    assert found["interrupt"] == {"SysTick": ["20.0", "2"]}
    assert list(found["function"]) == ["0x00001000", "0x00002000", "0x00003000"]


def swo_samples(address, count):
    return (b"\x17" + address.to_bytes(4, "little")) * count


def test_a_probe(tmp_path):
    server = FakeOpenOcd({0xe000edfc: 0, 0xe000101c: [0x1000] * 31 + [0x2000] * 70})
    shown = run("fwtrace", "top", "--openocd", server.address, "--samples", 100).stdout
    assert tables(shown)[2] == {"function": {"0x00002000": ["70.0", "70", "70.0"],
                                             "0x00001000": ["30.0", "30", "30.0"]}}

    memory = FIXTURES / "memory.log"
    server = FakeOpenOcd().store(0x20000000, memory.read_bytes())
    shown = run("fwtrace", "top", "--openocd", server.address, "--read", "ring", "--address",
                f"0x20000000:{memory.stat().st_size}").stdout
    assert set(tables(shown)[2]["function"]) == {
        name for name, row in report_rows(memory).items() if row["calls"]}


def test_the_window_moves_on_while_the_link_is_silent(tmp_path, adapter, start):
    out = tmp_path / "out"
    with out.open("w") as file:
        process = start(BIN / "fwtrace", "top", "--port", adapter.plug().link, "--interval", 0.05,
                        "--window", 0.5, stdout=file)

    def shows(text, since):
        wait_for(lambda: text in out.read_text()[since:])
        return out.read_text().index(text, since)

    adapter.send(swo_samples(0x1000, 300) + b"\x70" + swo_samples(0x1000, 100))
    at = shows("LOSSES: 1; trace unit overflow", 0)
    at = shows("nothing traced\nlosses: none, and 1 earlier", at)
    adapter.send(swo_samples(0x2000, 100))
    shows("100.0  0x00002000", at)
    assert "0x00001000" not in out.read_text()[at:]
    process.terminate()
    assert process.wait(PATIENCE) == 0
    assert tables(out.read_text())[2]["function"]["0x00001000"] == ["80.0", "400", "80.0"]
    assert "\x1b" not in out.read_text()


def test_a_call_that_has_not_returned_is_shown(tmp_path, start):
    out, log = tmp_path / "out", FIXTURES / "ring.log"
    lines = log.read_bytes().splitlines(keepends=True)
    first = next(n for n, line in enumerate(lines) if b"~R" in line)
    with out.open("w") as file:
        process = start(BIN / "fwtrace", "top", "--stdin", "--interval", 0.05, "--symbols",
                        log.with_suffix(".sym"), stdin=subprocess.PIPE, stdout=file)
    process.stdin.write(b"".join(lines[:first + 2]))
    process.stdin.flush()
    wait_for(lambda: re.search(r"100.0 +1  main\n", out.read_text()))


def test_the_wrong_elf_ends_it_unless_it_is_saving(tmp_path, start):
    command = [BIN / "fwtrace", "top", "--stdin", "-e", FIXTURES / "dump.elf"]
    sent = (ROOT / "tests/fixtures/v1/dump.log").read_bytes()
    saved, err = tmp_path / "saved", tmp_path / "err"
    for saving in [], ["-o", saved]:
        with err.open("w") as file:
            process = start(*command, *saving, stdin=subprocess.PIPE, stderr=file)
        process.stdin.write(sent)
        process.stdin.flush()
        if saving:
            wait_for(lambda: "still recording" in err.read_text())
            process.communicate(b"more\n")
        assert process.wait(PATIENCE) == 1 and "wrong ELF" in err.read_text()
    assert saved.read_bytes() == sent + b"more\n"


class Terminal:
    def __init__(self):
        self.master, self.slave = os.openpty()
        self.seen = ""

    def resize(self, lines, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))

    def read(self):
        while select.select([self.master], [], [], 0)[0]:
            self.seen += os.read(self.master, 65536).decode(errors="replace")
        return self.seen

    def screen(self):
        """The lines of the last whole frame."""
        frames = re.findall(r"\x1b\[1H.*?\x1b\[m", self.read())
        return re.split(r"\x1b\[\d+H\x1b\[K(?:\x1b\[7m)?", frames[-1][:-3])[1:] if frames else []


@pytest.mark.parametrize("ending", ["q", signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_terminal_is_resized_and_restored(start, ending):
    terminal = Terminal()
    terminal.resize(30, 100)
    before = termios.tcgetattr(terminal.slave)
    process = start(BIN / "fwtrace", "top", "--stdin", "--interval", 0.2, "--window", 200,
                    stdin=subprocess.PIPE, stdout=terminal.slave, stderr=terminal.slave,
                    env={**os.environ, "TERM": "xterm"})
    process.stdin.write(sampled_tasks())
    process.stdin.flush()
    wait_for(lambda: any("SysTick" in line for line in terminal.screen()))
    assert len(terminal.screen()) == 30 and termios.tcgetattr(terminal.slave) != before

    terminal.resize(7, 33)
    os.write(terminal.master, b"sa")
    wait_for(lambda: len(terminal.screen()) == 7 and ", all " in terminal.screen()[0])
    assert max(map(len, terminal.screen())) == 33 and "(total)" in terminal.screen()[-1]
    assert terminal.screen()[4].split() == ["50.0", "5", "50.0", "0x0000"]

    if ending == "q":
        os.write(terminal.master, b"q")
    else:
        process.send_signal(ending)
    wait_for(lambda: terminal.read() and process.poll() is not None)
    assert process.returncode == 0 and termios.tcgetattr(terminal.slave) == before
    assert "0x00003000" in terminal.read().split("\x1b[?25h\x1b[?1049l")[1]
    assert not re.search("\x1b]|\x07|\u009b", terminal.seen)
    os.close(terminal.master)
    os.close(terminal.slave)


def test_it_ends_when_its_reader_does(start):
    process = start(BIN / "fwtrace", "top", "--stdin", "--interval", 0.05, stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    process.stdout.close()
    assert process.wait(PATIENCE) == 1
