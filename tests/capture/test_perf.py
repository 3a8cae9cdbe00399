"""perf.data files: real ones against perf itself, and made-up ones for what those lack."""
import re
import shutil
import struct

import pytest

from support.captures import (A64_BASE, A64_PROGRAM, ETM3_E, ETM3_SYNC, a64_path, a64_trace,
                              assemble, etm3_isync, executed, flow, frames, packets)
from support.perf_files import (ATTR, ETE, ETM3, ETM4, PTM, TRUNCATED, UNFORMATTED, aux, auxtrace,
                                build_id, formatted, info, mmap2, padded, perf_file, record, sample)
from support.project import run


def packet_lines(listing):
    """Without what only newer versions of OpenCSD print, and without unsynchronised bytes."""
    return [" ".join(line.replace("; Decoder Sync point TINFO", "").split())
            for line in listing.splitlines()
            if re.match(r"\s*Idx:|\. \.\.\. CoreSight", line) and "NOT_SYNC" not in line]


def test_real_packets_agree_with_perf(corpus):
    path = corpus / "perf/perf_kernel.data"
    want = packet_lines(run("perf", "report", "-D", "-f", "-i", path).stdout)
    assert len(want) > 10000 and sum("CoreSight" in line for line in want) == 3
    assert packet_lines(packets(path).stdout) == want
    assert packets("-", input=path.read_bytes(), text=False).stdout.decode() == packets(path).stdout


def test_real_trbe_buffer(corpus):
    path = corpus / "perf/perf_with_unformatted_trace.data"
    listing, notes = packets(path).stdout, packets(path).stderr
    assert notes == ""
    assert listing.startswith(". ... CoreSight ETE Trace data: size 0x50 bytes\nIdx:0; ID:10;")
    assert "INFO=0x0 { CC.0, TSTATE.0 }" in listing
    assert packets("--frames=packed", path).stdout == listing


def test_real_file_without_its_trace(corpus):
    result = packets(corpus / "perf/perf_with_missing_aux_data.data", status=1)
    assert "announces 1535344 bytes of trace, but the data is missing" in result.stderr


@pytest.mark.parametrize("version", [0, 1, 2])
@pytest.mark.parametrize("flags", [0, UNFORMATTED])
@pytest.mark.parametrize("unit, title, data", [
    (ETM3, "ETMV3", ETM3_SYNC + etm3_isync(0x8000) + ETM3_E),
    (PTM, "PTM", ETM3_SYNC + b"\x08\x00\x80\x00\x00\x21\x80"),
    (ETM4, "ETMV4I", a64_trace()),
    (ETE, "ETE", a64_trace())], ids=["etm3", "ptm", "etm4", "ete"])
def test_every_protocol_formatted_or_not(tmp_path, unit, title, data, flags, version):
    data = data if flags else frames((0x10, data))
    result = packets(perf_file(tmp_path, info(unit, version) + aux(len(data), flags) +
                               auxtrace(data)))
    lines = result.stdout.splitlines()
    assert lines[0] == f". ... CoreSight {title} Trace data: size {len(data):#x} bytes"
    assert len(lines) > 3 and all("; ID:10;" in line for line in lines[1:])
    assert result.stderr == ""


def test_trace_ids_that_come_in_their_own_records(tmp_path):
    records = (info(ETM4, 2, ids=(0x80000010, 0x80000012)) +
               record(21, struct.pack("<Q", 0x05) + sample(cpu=0)) + formatted(a64_trace(), 5))
    assert "ID:5;" in packets(perf_file(tmp_path, records)).stdout


def test_each_process_has_its_own_images(tmp_path, a64_elf):
    other = assemble(tmp_path, A64_PROGRAM.replace("step", "stride"), A64_BASE, name="other")
    fork = record(7, struct.pack("<4IQ", 30, 10, 30, 10, 0) + sample())
    thread = record(3, struct.pack("<II", 20, 21) + padded("worker") + sample())
    trace = b"".join(a64_trace(0x550000, tid) for tid in (10, 21, 30))
    path = perf_file(tmp_path, info(ETM4) + mmap2(10, 0x550000, "/bin/program.elf") + fork +
                     mmap2(20, 0x550000, "/bin/renamed") + thread + formatted(trace),
                     build_id(other, "/bin/renamed"))
    listing = flow("-e", a64_elf, "-e", other, path).stdout
    assert executed(listing) == a64_path(0x550000) * 3
    assert re.findall(r"(\w+)\+0x0 .* sub ", listing)[::3] == ["step", "stride", "step"]


def test_another_build_of_the_same_name_is_not_used(tmp_path, a64_elf):
    ran = assemble(tmp_path, A64_PROGRAM + "nop\n", A64_BASE)
    path = perf_file(tmp_path, info(ETM4) + mmap2(10, 0x550000, "/bin/program.elf") +
                     formatted(a64_trace(0x550000, 10)), build_id(ran, "/bin/program.elf"))
    assert "is another build" in flow("-e", a64_elf, path, status=1).stderr


def test_a_relocated_kernel(tmp_path, a64_elf):
    base = 0xffffff9a5dc90000
    kernel = record(1, struct.pack("<iI3Q", -1, 0, base, 0x1000, base) +
                    padded("[kernel.kallsyms]_start") + sample())
    path = perf_file(tmp_path, info(ETM4) + kernel + formatted(a64_trace(base, 77)))
    vmlinux = shutil.copy(a64_elf, tmp_path / "vmlinux")
    assert executed(flow("-e", vmlinux, path).stdout) == a64_path(base)


def test_the_stream_that_perf_writes_to_a_pipe(a64_elf):
    stream = (b"PERFILE2" + struct.pack("<Q", 16) + record(64, ATTR) + info(ETM4) +
              mmap2(10, 0x550000, "/bin/program.elf") + formatted(a64_trace(0x550000, 10)))
    listing = flow("-e", a64_elf, "-", input=stream, text=False).stdout.decode()
    assert executed(listing) == a64_path(0x550000)


def test_nothing_continues_past_a_truncated_fragment(tmp_path, a64_elf):
    cut, whole = a64_trace()[:-3], a64_trace()
    path = perf_file(tmp_path, info(ETE) + aux(len(cut), UNFORMATTED | TRUNCATED) +
                     aux(len(whole), UNFORMATTED, len(cut)) + auxtrace(cut + whole))
    listing = flow("-e", f"{a64_elf}@0", path).stdout
    assert executed(listing) == a64_path()[:-1] + a64_path()
    assert "\ngap at offset" in listing


def test_lengths_that_lie(tmp_path):
    data = frames((0x10, a64_trace()))
    path = perf_file(tmp_path, info(ETM4) + auxtrace(data, size=1 << 62))
    assert "bytes short of the end of aux0" in packets(path).stderr

    path = perf_file(tmp_path, info(ETM4) + formatted(a64_trace()) + bytes(64))
    assert "the records are damaged from here" in packets(path).stderr

    many_cpus = info(ETM4).replace(struct.pack("<II", 1, 8), struct.pack("<II", 1 << 30, 8))
    result = packets(perf_file(tmp_path, many_cpus), status=1)
    assert "offset 0xb8: the description of the trace units is cut off" in result.stderr


def test_forks_cannot_multiply_the_mappings(tmp_path, a64_elf):
    maps = b"".join(mmap2(10, 0x550000 + (n << 20), "/bin/program.elf") for n in range(256))
    fork = record(7, struct.pack("<4IQ", 30, 10, 30, 10, 0) + sample())
    result = flow("-e", a64_elf, perf_file(tmp_path, info(ETM4) + maps + fork * 17000), status=1)
    assert "more than 4194304 mappings" in result.stderr


@pytest.mark.parametrize("kind", [81, 83])
def test_compressed_records_get_one_note(tmp_path, kind):
    records = info(ETM4) + record(kind, bytes(8)) * 2 + formatted(a64_trace())
    assert packets(perf_file(tmp_path, records)).stderr.count("skipped compressed records") == 1


def test_sources_cannot_pile_up(tmp_path):
    def unit_on(cpu):
        magic = struct.pack("<Q", ETM4[0])
        return info(ETM4).replace(magic + bytes(8), magic + struct.pack("<Q", cpu))

    records = b"".join(unit_on(cpu) + auxtrace(b"") for cpu in range(8200))
    assert "more than 8192 trace sources" in packets(perf_file(tmp_path, records), status=1).stderr


def test_a_file_cut_anywhere(tmp_path):
    whole = perf_file(tmp_path, info(ETM4) + formatted(a64_trace())).read_bytes()
    for size in range(0, len(whole), 7):
        result = packets("-", input=whole[:size], text=False, status=None)
        assert result.returncode in (0, 1) and (result.stderr or result.stdout)
