"""Made-up perf.data files, record by record."""
import re
import struct

from support.captures import frames
from support.project import run

SAMPLE_TID_TIME_CPU, SAMPLE_ID_ALL = 0x86, 1 << 18
UNFORMATTED, TRUNCATED = 0x100, 1
ETM4 = (0x4040404040404040, [0x41, 0x10, 0x28000ea1, 0x4100f400, 0x488, 0, 0xcc])
ETE = (0x5050505050505050, [0x41, 0x10, 0x28000ea1, 0x4100fff0, 0xc0001088, 0, 0xcc, 0x47705a13])
ETM3 = (0x3030303030303030, [0x100, 0x10, 0x344008f2, 0x410cf250])
PTM = (0x3030303030303030, [0, 0x10, 0x34c01ac2, 0x411cf312])


def record(kind, body, misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def sample(tid=1, cpu=0):
    return struct.pack("<IIQQ", tid, tid, 0, cpu)


def padded(path):
    return path.encode().ljust(len(path) // 8 * 8 + 8, b"\0")


def info(unit, version=1, ids=(0x10,)):
    magic, values = unit
    words = [3, version, 8 << 32 | len(ids), 0]
    for cpu, source in enumerate(ids):
        words += [magic, cpu, len(values)][:3 if version else 2] + [values[0], source, *values[2:]]
    return record(70, struct.pack(f"<{len(words)}Q", *words))


def aux(size, flags=0, offset=0, cpu=0):
    return record(11, struct.pack("<3Q", offset, size, flags) + sample(cpu=cpu))


def auxtrace(data, cpu=0, size=None):
    return record(71, struct.pack("<3Q4I", size or len(data), 0, 0, 0, 0, cpu, 0)) + data


def formatted(data, source=0x10):
    return aux(len(frames((source, data)))) + auxtrace(frames((source, data)))


def mmap2(pid, start, path, file_offset=0x10000):
    return record(10, struct.pack("<II3Q24xII", pid, pid, start, 0x1000, file_offset, 5, 2) +
                  padded(path) + sample(pid))


def build_id(elf, path):
    digits = re.search(r"Build ID: (\w+)", run("readelf", "-n", elf).stdout)[1]
    return record(0, struct.pack("<i24s", -1, bytes.fromhex(digits)) + padded(path))


ATTR = struct.pack("<II5Q", 8, 64, 0, 1, SAMPLE_TID_TIME_CPU, 0, SAMPLE_ID_ALL).ljust(64, b"\0")


def perf_file(directory, records, build_ids=b""):
    start = 104 + len(ATTR) + 16
    header = struct.pack("<8s9Q24x", b"PERFILE2", 104, len(ATTR) + 16, 104, len(ATTR) + 16, start,
                         len(records), 0, 0, 4 if build_ids else 0)
    table = struct.pack("<QQ", start + len(records) + 16, len(build_ids)) + build_ids
    path = directory / "perf.data"
    path.write_bytes(header + ATTR + bytes(16) + records + table)
    return path
