"""The virtual board behind the real OpenOCD, and a stand-in for its Tcl port, all on loopback."""
import contextlib
import json
import re
import socket
import subprocess
import threading

from support.live import PATIENCE, Processes, Server, wait_for
from support.project import BIN

END = b"\x1a"


def found_in(path, pattern):
    wait_for(lambda: re.search(pattern, path.read_text()))
    return re.search(pattern, path.read_text())


class ProbedBoard(Processes):
    """`address` is OpenOCD's Tcl port. Both programs pick their own ports."""

    def __init__(self, directory, elf, *flags, board="stm32h743"):
        super().__init__()
        self.totals, self.messages, self.console, log = (
            directory / name for name in ("totals.json", "vboard.err", "console", "openocd.log"))
        with self.messages.open("w") as err, self.console.open("w") as out:
            self.board = self.start(BIN / "fwtrace-vboard", "--board", board, "--jtag", 0,
                                    "--totals", self.totals, *flags, elf, stdout=out, stderr=err)
        jtag = found_in(self.messages, r"JTAG is on 127.0.0.1:(\d+)\n")[1]
        with log.open("w") as out:
            self.openocd = self.start(
                "openocd", "-c", f"""bindto 127.0.0.1; gdb_port disabled; telnet_port disabled
                tcl_port 0; adapter driver remote_bitbang; remote_bitbang host 127.0.0.1
                remote_bitbang port {jtag}; jtag newtap chip cpu -irlen 4
                dap create chip.dap -chain-position chip.cpu
                target create chip.core cortex_m -dap chip.dap; init; echo ready""",
                stdout=out, stderr=subprocess.STDOUT)
        found_in(log, "\nready\n")
        self.port = int(found_in(log, r"Listening on port (\d+) for tcl")[1])
        self.address = f"127.0.0.1:{self.port}"

    def wait_until_stuck(self):
        found_in(self.messages, "stuck in a branch|stopped by --limit")
        return self

    def tcl(self, command):
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection:
            connection.sendall(command.encode() + END)
            return b"".join(iter(lambda: connection.recv(1), END)).decode()

    def finish(self):
        """Ends the run, and gives its totals."""
        self.openocd.terminate()
        self.board.wait(PATIENCE)
        return json.loads(self.totals.read_text())


class FakeOpenOcd(Server):
    """Answers from `words`, by address. A list gives one value for each read.

    Any other address, and a list that has run out, is a bus error. `answer` replaces all that.
    """

    def __init__(self, words=(), answer=None):
        super().__init__()
        self.words, self.writes = dict(words), []
        self.answer = answer or self.access
        self.listen()
        threading.Thread(target=self.serve, daemon=True).start()

    def store(self, address, data, order="little"):
        for at in range(0, len(data), 4):
            self.words[address + at] = int.from_bytes(data[at:at + 4].ljust(4, b"\0"), order)
        return self

    def word(self, address):
        value = self.words[address]
        return value.pop(0) if isinstance(value, list) else value

    def access(self, command):
        verb, address, value = re.search(r"(read|write)_memory (\w+) 32 (\w+)", command).groups()
        address, value = int(address, 0), int(value, 0)
        repeats = re.search(r"\] \} (\d+)\]", command)
        if verb == "write":
            self.writes.append((address, value))
            self.words[address] = value
            return b"0 " + END
        addresses = ([address] * int(repeats[1]) if repeats else
                     range(address, address + 4 * value, 4))
        try:
            return ("0 " + " ".join(hex(self.word(at)) for at in addresses)).encode() + END
        except LookupError:
            return b"1 read_memory: failed to read memory" + END

    def serve(self):
        while True:
            with self.socket.accept()[0] as connection, contextlib.suppress(OSError):
                while command := connection.recv(4096):
                    reply = self.answer(command.decode())
                    if reply is None:
                        break
                    connection.sendall(reply)
