"""Formatter frames, from memory and from a port, and telling those from unframed trace."""
import random

import pytest

from support.project import run
from support.traces import (A7, A53, ETM3_SYNC, ETM4_SYNC, assemble, dump, trace_bytes,
                            write_snapshot)

FSYNC, HSYNC = b"\xff\xff\xff\x7f", b"\xff\x7f"
IDS = 0x10, 0x11


def formatted(streams, rng):
    """Frames that interleave the streams, and repeat the ID now and then as hardware does."""
    left = {source: list(stream) for source, stream in streams.items()}
    queue = []
    while sources := [source for source in left if left[source]]:
        source, size = rng.choice(sources), rng.randrange(1, 100)
        queue += [(source, byte) for byte in left[source][:size]]
        del left[source][:size]
    queue = [(0, 0)] * 16 + queue[::-1]
    frames, current = [], None
    while len(queue) > 16:
        frame = bytearray(16)
        for at in range(0, 16, 2):
            source, byte = queue[-1]
            if source != current or (at == 0 and len(frames) % 8 == 0 and queue[-2][0] == source):
                frame[at], current = source << 1 | 1, source
            elif at < 14 and queue[-2][0] != source:
                current = queue[-2][0]
                frame[at] = current << 1 | 1
                frame[15] |= 1 << at // 2
            else:
                frame[at] = queue.pop()[1] & 0xfe
                frame[15] |= (byte & 1) << at // 2
            if at < 14:
                frame[at + 1] = queue.pop()[1]
        frames.append(bytes(frame))
    return frames


class Capture:
    def __init__(self, folder, unit):
        self.folder, self.unit, self.rng = folder, unit, random.Random(5)
        if unit is A53:
            self.code = assemble(folder, "a64", "0: nop; cbz x0, 0b; cbz x0, 0b; b 0b")
            restart = ETM4_SYNC + "01 00 04 82 00 08 00 00 31"
            packets = ["f7", "fd", "db", "95 00", "02 85 01", "9a 01 08 00 00"]
        else:
            self.code = assemble(folder, "a32", "0: nop; beq 0b; beq 0b; bx lr")
            restart = ETM3_SYNC + "08 21 00 10 00 00"
            packets = ["88 01", "c4 84 01", "42 85 01", "88 81 10", "c4 c0 84 01"]
        self.streams = {source: trace_bytes(" ".join(
            restart + " " + " ".join(self.rng.choices(packets, k=150)) for _ in range(12)))
            for source in IDS}
        self.frames = formatted(self.streams, self.rng)
        self.want = {source: self.decode(stream, "-F", "none").flow()
                     for source, stream in self.streams.items()}

    def decode(self, trace, *options):
        snapshot = write_snapshot(self.folder, self.unit, trace, self.code, IDS, framed=True)
        result = dump(snapshot, *options)
        assert dump(snapshot, *options, "-c", 1, "-t", 2) == result
        return result

    def port(self, fsyncs, hsyncs):
        stream = b""
        for frame in self.frames:
            stream += FSYNC * (fsyncs and self.rng.choice([0] * 20 + [1, 4, 5]))
            for at in range(0, 16, 2):
                stream += HSYNC * (hsyncs and self.rng.random() < 0.05) + frame[at:at + 2]
        return stream

    def assert_resumes(self, result, cause):
        """After the last gap comes the rest of each source's flow."""
        for source in IDS:
            flow = result.flow(source)
            assert any(line.startswith(f"gap ({cause})") for line in flow)
            last_gap = max(at for at, line in enumerate(flow) if line.startswith("gap"))
            rest = flow[last_gap + 3:]
            assert len(rest) > 100 and rest == self.want[source][-len(rest):]


@pytest.fixture(params=[A53, A7], ids=["etm4", "etm3"])
def capture(request, tmp_path):
    return Capture(tmp_path, request.param)


def test_the_example_frame(tmp_path):
    frame = trace_bytes("21 aa 54 66 23 77 10 20 01 00 00 00 00 00 00 06")
    assert dump(write_snapshot(tmp_path, A53, frame, framed=True), "-f").lines == [
        "Frame Data; Index      0;    RAW_PACKED; " + frame.hex(" ") + " ",
        "Frame Data; Index      0;   ID_DATA[0x10]; aa 55 66 77 ",
        "Frame Data; Index      4;   ID_DATA[0x11]; 10 20 ",
        "Frame Data; Index      8;   ID_DATA[0x00]; 00 00 00 00 00 00 "]


def test_memory(capture):
    result = capture.decode(b"".join(capture.frames), "-F", "auto")
    assert result.totals[0]["framing"] == "memory"
    assert {source: result.flow(source) for source in IDS} == capture.want


def test_unframed(capture):
    result = capture.decode(capture.streams[0x10], "-F", "auto")
    assert result.totals[0]["framing"] == "none"
    assert result.flow() == capture.want[0x10]


@pytest.mark.parametrize("fsyncs, hsyncs", [(True, False), (True, True), (False, True)])
def test_port(capture, fsyncs, hsyncs):
    result = capture.decode(capture.port(fsyncs, hsyncs), "-F", "auto")
    assert result.totals[0]["framing"] == "tpiu"
    assert {source: result.flow(source) for source in IDS} == capture.want


@pytest.mark.parametrize("syncs", [False, True])
@pytest.mark.parametrize("cut", [161, 166, 172])
def test_a_start_in_mid_frame(capture, syncs, cut):
    result = capture.decode(capture.port(syncs, syncs)[cut:], "-F", "auto")
    assert result.totals[0]["framing"] == "tpiu"
    for source in IDS:
        assert result.flow(source)[-1500:] == capture.want[source][-1500:]
        assert sum(line.startswith("gap") for line in result.flow(source)) <= 1


@pytest.mark.parametrize("form", ["none", "memory", "tpiu"])
def test_catching_up_with_a_live_input_changes_nothing(capture, form):
    trace = {"none": capture.streams[0x10], "memory": b"".join(capture.frames),
             "tpiu": capture.port(True, True)[166:]}[form]
    snapshot = write_snapshot(capture.folder, capture.unit, trace, capture.code, IDS, framed=True)
    whole, live = (dump(snapshot, "-F", "auto", *more) for more in ([], ["-l", "-c", 37]))
    assert live.totals[0]["framing"] == form and live.totals[1:] == whole.totals[1:]
    assert sorted(live.lines, key=lambda line: line[:2]) == sorted(whole.lines,
                                                                   key=lambda line: line[:2])


def test_a_port_that_drops_a_byte_is_put_right_by_the_next_fsync(capture):
    stream = capture.port(True, False)
    capture.assert_resumes(capture.decode(stream[:2000] + stream[2001:], "-F", "tpiu"),
                           "capture damaged")


@pytest.mark.parametrize("slips", [
    {5: b""}, {300: b"\x00\x00"}, {2007: b""}, {2008: b"\x42\xff"}, {900: b"", 2500: b""},
    {1500: b"", 1540: b"", 3000: b"\x10\x10"}], ids=str)
@pytest.mark.parametrize("hsyncs", [False, True])
def test_without_fsync_the_frames_are_found_again(capture, slips, hsyncs):
    """Each slip replaces one byte with none, or with two."""
    stream = bytearray(capture.port(False, hsyncs))
    for at in sorted(slips, reverse=True):
        stream[at:at + 1] = slips[at]
    result = capture.decode(bytes(stream), "-F", "auto")
    for source in IDS:
        assert result.flow(source)[-1000:] == capture.want[source][-1000:]
        assert len(result.flow(source)) > 0.6 * len(capture.want[source])
    assert int(result.totals[0]["lost"]) > 0
    if min(slips) > 200:
        capture.assert_resumes(result, "capture damaged")
    if min(slips) > 1000:
        assert result.flow()[:200] == capture.want[0x10][:200]


def test_new_sources_and_a_changed_byte_do_not_move_sound_frames(capture):
    noise = {source: capture.rng.randbytes(300) for source in range(0x20, 0x40)}
    frames = formatted({**capture.streams, **noise}, capture.rng)
    frames[200] = b"\x67" + frames[200][1:]
    trace = b"".join(frames)
    assert capture.decode(trace, "-F", "auto") == capture.decode(trace, "-F", "memory")


def test_junk_between_frames_is_dropped_and_counted(capture):
    junk = capture.rng.randbytes(1001)
    trace = b"".join(capture.frames[:150] + [junk] + capture.frames[150:])
    result = capture.decode(trace, "-F", "auto")
    capture.assert_resumes(result, "capture damaged")
    assert int(result.totals[0]["lost"]) == pytest.approx(len(junk), abs=150)


@pytest.mark.parametrize("name, core", [("snapshots/TC2/cstrace.bin", "cortex-a7"),
                                        ("snapshots/juno_r1_1/cstrace.bin", "cortex-a53"),
                                        ("itm/ctrace-blinky/Blinky+Arm.TB.raw", "cortex-m7")])
def test_real_frames_keep_their_alignment_and_regain_it(corpus, tmp_path, name, core):
    def frames_of(trace, framing):
        (tmp_path / "trace").write_bytes(trace)
        listing = run("fwtrace", "packets", "--frames=packed", "--core", core,
                      "--framing", framing,
                      tmp_path / "trace", status=None).stdout
        return [line.split(";")[3] for line in listing.splitlines() if "RAW_PACKED" in line]

    trace = (corpus / name).read_bytes()[:16384]
    want = frames_of(trace, "memory")
    assert frames_of(trace, "tpiu") == want and len(want) >= 256
    found = frames_of(trace[:1000] + trace[1001:2500] + b"\x55" + trace[2500:], "tpiu")
    assert found[-60:] == want[-60:] and len(set(want) - set(found)) < 30


def test_the_barrier_at_a_wrap(capture):
    capture.frames[100] = FSYNC * 4
    result = capture.decode(b"".join(capture.frames), "-F", "auto")
    assert (result.totals[0]["framing"], result.totals[0]["barriers"]) == ("memory", "1")
    assert "10 gap (buffer wrapped) @1600" in result.lines
    capture.assert_resumes(result, "buffer wrapped")


@pytest.mark.parametrize("framing", ["auto", "memory", "tpiu"])
def test_missing_bytes(capture, framing):
    result = capture.decode(b"".join(capture.frames), "-F", framing, "-g", "1003:1050")
    assert "10 gap (capture damaged) 47 @1003" in result.lines
    capture.assert_resumes(result, "capture damaged")


def test_offsets_are_those_of_the_listing(capture):
    """The flow's offsets come from a table, and the listing's from the frames themselves."""
    trace = b"".join(formatted({0x10: capture.streams[0x10] * 15}, capture.rng))
    listed = [line[4:line.index(";")] for line in capture.decode(trace, "-p").lines
              if "TIMESTAMP" in line]
    assert listed == [line.split("@")[1] for line in capture.decode(trace).lines
                      if "timestamp" in line]


@pytest.mark.parametrize("framed", [False, True])
def test_swapped_words_are_noticed(capture, framed):
    trace = b"".join(capture.frames) if framed else capture.streams[0x10]
    swapped = b"".join(trace[at:at + 4][::-1] for at in range(0, len(trace), 4))
    assert capture.decode(swapped, "-F", "auto").totals[0]["swapped"] == "1"
    assert capture.decode(trace, "-F", "auto").totals[0]["swapped"] == "0"
