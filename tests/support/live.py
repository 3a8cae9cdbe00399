"""The other end of `fwtrace record`: pseudo-terminals, loopback servers and running programs."""
import codecs
import os
import select
import socket
import subprocess
import termios
import time
import tty

from support.project import BIN

PATIENCE = 60


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def text_so_far(path):
    """What a running program has written, less a character that it is in the middle of."""
    return codecs.getincrementaldecoder("utf-8")().decode(path.read_bytes())


class Adapter:
    """A pseudo-terminal behind a link, like those in /dev/serial/by-id."""

    def __init__(self, link):
        self.link = link
        self.master = None

    def plug(self, raw=True):
        self.master, slave = os.openpty()
        self.device = os.ttyname(slave)
        if raw:
            tty.setraw(slave)
        os.close(slave)
        self.link.symlink_to(self.device)
        return self

    def unplug(self):
        if self.master is not None:
            self.link.unlink()
            os.close(self.master)
        self.master = None

    def is_open(self):
        state = select.poll()
        state.register(self.master, 0)
        return not state.poll(0)

    def is_raw(self):
        settings = termios.tcgetattr(self.master)
        return not (settings[tty.LFLAG] & termios.ICANON or settings[tty.IFLAG] & termios.IXON)

    def send(self, data):
        wait_for(self.is_open)
        while data:
            data = data[os.write(self.master, data):]


class Server:
    """A loopback port that is ours from the start, and refuses connections until listen()."""

    def __init__(self):
        self.socket = socket.socket()
        self.socket.bind(("127.0.0.1", 0))
        self.address = "127.0.0.1:%d" % self.socket.getsockname()[1]

    def listen(self):
        self.socket.listen()
        return self

    def accept(self):
        assert select.select([self.socket], [], [], PATIENCE)[0], "nobody connected"
        connection = self.socket.accept()[0]
        connection.settimeout(PATIENCE)
        return connection


class Recording:
    """A running `fwtrace record`, with its log and its two streams in a directory."""

    def __init__(self, directory, start, arguments, **options):
        self.log, self.out, self.err = (directory / name for name in ("boot.log", "out", "err"))
        with self.out.open("wb") as out, self.err.open("wb") as err:
            self.process = start(BIN / "fwtrace", "record", "-o", self.log, *arguments,
                                 **{"stdout": out, "stderr": err, **options})

    @property
    def text(self):
        return text_so_far(self.out)

    @property
    def messages(self):
        return text_so_far(self.err)

    def wait_until_saved(self, data):
        wait_for(lambda: self.log.exists() and self.log.stat().st_size >= len(data))
        assert self.log.read_bytes() == data

    def finish(self, status=0, signal=None):
        if signal:
            self.process.send_signal(signal)
        assert self.process.wait(PATIENCE) == status, self.messages
        return self


class Processes:
    def __init__(self):
        self.started = []

    def start(self, *command, nohup=False, **options):
        """Sets what SIGHUP does, since the tests themselves may be running under nohup."""
        command = "env", f"--{'ignore' if nohup else 'default'}-signal=HUP", *command
        options.setdefault("stdin", subprocess.DEVNULL)
        self.started.append(subprocess.Popen([str(word) for word in command], **options))
        return self.started[-1]

    def end(self):
        for process in self.started:
            process.kill()
            process.wait()
