"""`fwtrace record` on a serial adapter that is wired to the SWO pin."""
import random

import pytest

from support import itm
from support.live import Adapter, wait_for

TICK = itm.entered(itm.SYSTICK) + itm.left(itm.SYSTICK) + itm.resumed(0) + itm.ticks(300)
# Every byte value, and so those that a terminal would act on: XOFF, CR, Ctrl-C and ESC.
SAMPLES = b"".join(itm.sample(0x08004100 + n) for n in range(256))
STREAM = (SAMPLES + itm.text("hello\n", 4) + TICK * 3 + itm.OVERFLOW + itm.text("secret", port=3) +
          itm.text("~0x08000101(0x08000201)\n") + SAMPLES + itm.text("done\n"))


@pytest.fixture
def plugged(tmp_path):
    adapter = Adapter(tmp_path / "adapter").plug(raw=False)
    yield adapter
    adapter.unplug()


def listen(record, adapter, *options):
    recording = record("--port", adapter.link, "--baud", 2000000, *options)
    wait_for(lambda: adapter.is_open() and adapter.is_raw())
    return recording


@pytest.mark.parametrize("head", [b"", b"\x00\xff" + itm.SYNC + itm.announcement(16000000)],
                         ids=["joined late", "from reset"])
def test_the_bytes_are_saved_and_port_0_is_shown(head, plugged, record):
    recording = listen(record, plugged, "--until", "^done$")
    plugged.send(head + STREAM)
    recording.finish().wait_until_saved(head + STREAM)
    assert recording.text == "hello\ndone\n"
    assert recording.messages.endswith(
        f": {len(head + STREAM)} bytes of SWO, 1 call, 512 samples, 3 exceptions, "
        f"{2 if head else 1} loss{'es' if head else ''}\n")


def test_a_reconnection_adds_no_byte(plugged, record):
    recording = listen(record, plugged, "--until", "^done$")
    plugged.send(SAMPLES)
    recording.wait_until_saved(SAMPLES)
    plugged.unplug()
    wait_for(lambda: "reconnecting" in recording.messages)
    plugged.plug().send(STREAM)
    recording.finish().wait_until_saved(SAMPLES + STREAM)


def test_the_wrong_baud_rate_is_not_taken_for_swo(plugged, record):
    noise = random.Random(1).randbytes(4000) + b"\ndone\n"
    recording = listen(record, plugged, "--until", "^done$")
    plugged.send(noise)
    assert "is the baud rate right?" in recording.finish().messages
    assert "SWO" not in recording.messages
