"""`fwtrace record` with real firmware at the other end."""
import json

import pytest

from support.firmware import build_app, run_app
from support.live import wait_for
from support.project import BIN, run
from support.tracer import TRACER_CALLS_ARCS

END = "^firmware: exit status"


def info(log, *options):
    return json.loads(run("fwtrace", "info", "--json", *options, log).stdout)


def qemu(elf, *console):
    return ["qemu-system-arm", "-M", "mps2-an385", "-display", "none", "-monitor", "none", "-nic",
            "none", "-icount", "shift=6,sleep=off", "-kernel", elf, *console]


@pytest.mark.parametrize("mode", ["TEXT", "RING"])
def test_qemu_over_tcp(mode, tmp_path, server, start, record):
    firmware = run_app(tmp_path / "fw", "tracer_calls", CONFIG_TRACE="y",
                       **{f"CONFIG_TRACE_{mode}": "y"})
    fd = server.listen().socket.fileno()
    start(*qemu(firmware.elf, "-chardev", f"socket,id=uart,fd={fd},server=on,wait=on",
                "-serial", "chardev:uart"), pass_fds=[fd])
    recording = record("--tcp", server.address, "--until", END).finish()

    totals = info(recording.log)
    assert totals["calls"] >= sum(TRACER_CALLS_ARCS.values()) / 2 and totals["gaps"] == 0
    assert f" {totals['calls']} calls, 0 dumps, 0 losses\n" in recording.messages
    assert recording.text.splitlines() == [
        line for line in firmware.console.splitlines() if not line.startswith("~")]


def test_qemu_on_a_pseudo_terminal(tmp_path, adapter, start, record):
    firmware = run_app(tmp_path / "fw", "demo", CONFIG_TRACE="y")
    recording = record("--port", adapter.plug(raw=False).link, "--until", END)
    wait_for(adapter.is_raw)
    start(*qemu(firmware.elf, "-serial", "stdio"), stdout=adapter.master)
    recording.finish()
    assert recording.log.read_bytes() == firmware.log.read_bytes()


@pytest.fixture(scope="module")
def monitor(tmp_path_factory):
    return build_app(tmp_path_factory.mktemp("monitor"), "etm-monitor", "zynqmp").elf


@pytest.mark.parametrize("dump", ["trace_dump", "trace_dump legacy"])
def test_commands_to_the_monitor_until_its_dump(dump, monitor, adapter, start, record):
    recording = record("--port", adapter.plug().link, "--send-after", "try trace_selftest",
                       "--send", "trace_running 1", "--send", "trace_running 0", "--send", dump,
                       "--until-dump")
    wait_for(adapter.is_open)
    start(BIN / "fwtrace-vboard", "--board", "zynqmp", "--buffer-size", 4096, monitor,
          stdin=adapter.master, stdout=adapter.master)
    recording.finish()

    assert "0 calls, 1 dump, 0 losses\n" in recording.messages
    echoed = [line for line in recording.text.splitlines() if line.startswith("trace_")]
    assert echoed == ["trace_running 1", "trace_running 0", dump]
    assert "~" not in recording.text
    if dump == "trace_dump":
        assert "console_get" in run("fwtrace", "report", "-e", monitor, recording.log).stdout
    else:
        assert recording.log.read_text().endswith("--- ETB buffer end ---\n")
