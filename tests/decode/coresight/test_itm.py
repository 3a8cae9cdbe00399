"""ITM and DWT packets and their flow, against OpenCSD and Arm's ctrace."""
import csv
import lzma
import re

import pytest

from support import itm
from support.captures import ETM3_SYNC, ETM4_SYNC, etm3_branch, etm3_isync, flow, frames, packets
from support.project import run

ITM = ("--protocol", "itm")
BLINKY = "itm/ctrace-blinky/"
LISTINGS = {
    "itm/itm_only_raw": "itm/itm_only_raw/expected/ETB_1",
    "itm/itm_only_csformat": "itm/itm_only_csformat/expected/ETB_1",
    BLINKY + "Blinky+Arm.SWO.raw": BLINKY + "expected/SWO",
    BLINKY + "TB-id1.synced.itm": BLINKY + "expected/TB-id1",
    BLINKY + "TB-id2.synced.itm": BLINKY + "expected/TB-id2",
    "itm/ctrace-reset/Arm.SWO.raw": "itm/ctrace-reset/expected/SWO",
}


@pytest.fixture
def saved(tmp_path):
    def save(data):
        (tmp_path / "swo.bin").write_bytes(data)
        return tmp_path / "swo.bin"
    return save


def listed(text):
    return [line for line in re.findall(r"Idx:\d+; ID:.*", text) if "NOTSYNC" not in line]


def expected(corpus, name):
    return listed(lzma.decompress((corpus / f"{name}.packets.xz").read_bytes()).decode())


def events(*arguments):
    return flow(*arguments).stdout.splitlines()


@pytest.mark.parametrize("capture", LISTINGS)
def test_packets_equal_opencsd(corpus, capture):
    options = () if (corpus / capture).is_dir() else ITM
    listing = packets("--bytes", *options, corpus / capture).stdout
    assert listed(listing) == expected(corpus, LISTINGS[capture])


@pytest.mark.parametrize("options", [ITM, ("--core", "cortex-m7"), ("--core", "cortex-m4")])
@pytest.mark.parametrize("skip", [0, 5])
def test_two_itms_in_frames_with_no_sync_first(corpus, saved, options, skip):
    buffer = saved(bytes(range(2, 2 + skip)) + (corpus / BLINKY / "Blinky+Arm.TB.raw").read_bytes())
    lines = listed(packets(*options, buffer).stdout)
    for source in (1, 2):
        want = expected(corpus, f"{BLINKY}expected/TB-id{source}")[1:]
        assert [line.split("\t")[1] for line in lines if f"ID:{source};" in line] == \
            [line.split("\t")[1] for line in want]


def test_events_equal_ctrace(corpus):
    with open(corpus / BLINKY / "Blinky+Arm.SWO.csv", encoding="utf-8") as file:
        want = [(int(row["cycles"]), row["source"], row["value"], row["pc"][2:])
                for row in csv.DictReader(file) if row["type"] == "dwt"]
    found, now = [], 0
    for event in events(*ITM, corpus / BLINKY / "Blinky+Arm.SWO.raw"):
        if event.startswith("local time"):
            now = int(event.split()[2])
        elif match := re.fullmatch(r"comparator (\d): (?:write (\w+)|match), at (\w+)", event):
            found.append((now, match[1], match[2] or "", match[3]))
    assert found == want and len(want) == 528


def test_every_kind_of_event(saved):
    stream = (b"\x28" + itm.text("hi", 2, port=3) + itm.ticks(300) + bytes(60) + b"\x80" +
              itm.text("a", port=3) + itm.sample(0x800) + itm.ASLEEP + b"\x15\xff\x05\x21\x1d\x04" +
              itm.entered(itm.IRQ3) + itm.address(2, 0x1234) + b"\xa5\x07\x30" + itm.OVERFLOW +
              b"\x94\x81\x80\x80\x40\xb4\x82\x80\x80\x00\x94\x05")
    assert events(*ITM, saved(stream)) == [
        "local time 300", "port 67: 0x6968", "local time 303", "port 3: 0x61",
        "sample at 00000800", "sample: asleep", "sample: tracing prohibited",
        "counter wrapped: CPI CYC", "PMU counters overflowed: 0x04", "exception 19 (IRQ3) entered",
        "comparator 2: read 0x07, address 0x????1234", "gap at offset 92: trace unit overflow",
        f"timestamp {2 << 26 | 1}", f"timestamp {2 << 26 | 5}"]


@pytest.mark.parametrize("start, count", [(b"", 1001), (itm.SYNC, 1 + 1000 - 820)])
def test_a_bad_packet_does_not_lose_the_rest(saved, start, count):
    """A stream that has sync packets waits for the next, but for no more than 4 KiB."""
    found = events(*ITM, saved(start + itm.sample(0x800) + b"\x04" + itm.sample(0x800) * 1000))
    assert found.count("sample at 00000800") == count and len(found) == count + 1


ETM3_LOOP = ETM3_SYNC + etm3_isync(0x1000) + b"\x09\x88" * 200
ETMS = {"cortex-m4": ETM3_SYNC + etm3_isync(0x1000) + (b"\x84" + etm3_branch(0x1000)) * 20,
        "cortex-m3": ETM3_LOOP,  # also valid as writes to port 1
        "cortex-m7": ETM4_SYNC + b"\x04" + b"\xf7\xf6" * 40}


@pytest.mark.parametrize("core", ETMS)
@pytest.mark.parametrize("sync", [b"", itm.SYNC], ids=["no sync", "sync"])
def test_itm_and_etm_are_told_apart(saved, tmp_path, core, sync):
    def kinds(*arguments):
        return [line.split("\t")[1] for line in listed(packets(*arguments).stdout)]

    stream = sync + (itm.sample(0x1000) + itm.ticks(64)) * 20
    alone = kinds("--core", core, saved(frames((2, ETMS[core]))))
    bare = kinds(*ITM, saved(stream))
    assert kinds("--core", core, saved(stream)) == bare and "ITM_" not in "".join(alone)
    both = saved(frames((1, stream), (2, ETMS[core])))
    assert kinds("--core", core, both) == bare + alone
    run("fwtrace", "snapshot", "--core", core, "-o", tmp_path / "snapshot", both)
    assert kinds(tmp_path / "snapshot") == bare + alone


def test_another_unit_is_not_read_as_an_itm(saved):
    both = saved(frames((1, itm.sample(0x1000) * 20), (2, ETMS["cortex-m4"])))
    assert set(re.findall(r"ID:\w+", packets(*ITM, both).stdout)) == {"ID:1"}


@pytest.mark.parametrize("skip", range(5))
@pytest.mark.parametrize("stream", [
    itm.sample(0x08000100) * 40,
    itm.sample(0x20414244) * 40,  # mostly printable
    itm.NESTED * 8,
    itm.text("The quick brown fox jumps over the lazy dog\n" * 4, 4),
    itm.SYNC + itm.announcement(16000000) + itm.written(0, 1),
], ids=["samples", "samples in RAM", "exceptions", "text", "announced"])
def test_it_is_recognised_with_no_options(saved, stream, skip):
    capture = saved(stream[skip:])
    assert events(capture) == events(*ITM, "--framing", "none", capture)


@pytest.mark.parametrize("data", [*ETMS.values(), bytes(range(256)) * 4, b"\1" * 512, bytes(512)],
                         ids=[*ETMS, "counting", "ones", "zeros"])
def test_other_bytes_are_not(saved, data):
    assert "--core or --protocol" in run("fwtrace", "packets", saved(data), status=1).stderr


def test_real_captures_are_recognised(corpus):
    for name in "TB-id1.synced.itm", "TB-id2.synced.itm":
        assert events(corpus / BLINKY / name) == events(*ITM, corpus / BLINKY / name)
