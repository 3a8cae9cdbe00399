import pytest

from support.live import Adapter, Processes, Recording, Server


@pytest.fixture
def adapter(tmp_path):
    adapter = Adapter(tmp_path / "ttyUSB0")
    yield adapter
    adapter.unplug()


@pytest.fixture
def server():
    server = Server()
    yield server
    server.socket.close()


@pytest.fixture
def start(adapter, server):
    """Starts a program. It ends before the ports do, so that it cannot reach their next owner."""
    processes = Processes()
    yield processes.start
    processes.end()


@pytest.fixture
def record(tmp_path, start):
    return lambda *arguments, **options: Recording(tmp_path, start, arguments, **options)
