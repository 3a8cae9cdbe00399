"""Packets that real captures seldom hold, against OpenCSD's lister where that has them right."""
import re

import pytest

from support.project import run
from support.traces import (A7, A15, A53, ETE, ETM3_SYNC, ETM4_SYNC, M4, M33, dump,
                            trace_bytes, write_snapshot)

ALTERNATIVE_BRANCHES = A7.having(ETMIDR=0x411cf250)
AS_OPENCSD = {
    "etm3": (ALTERNATIVE_BRANCHES.having(ETMCR=0x5000c000), ETM3_SYNC + """
        08 78563412 0b 00100080  08 78563412 31 00100080  08 78563412 05 01100080
        70 05 78563412 41 00100080  84 c8 86 80  04 8101  0c  42 8101  66  6e 44332211  76  7e
        8180808050 40  8180808021  01  8180808008  8181 01  818181 01  81 41 bd 20"""),
    "etm3 M profile": (M4.having(ETMCR=0x1000), ETM3_SYNC + """
        08 01 01100080  81 41 12  81 41 90 05  81 41 80 01  81 41 ba 42  81 41 10  81 41 06
        84 c8 86 92 96 e4 a0 c0"""),
    "etm3 before an I-sync": (A7, ETM3_SYNC + """
        84 25 84 81 01 25 84 81 81 01 03 08 21 00100080 25"""),
    "ptm before an I-sync": (A15, ETM3_SYNC + """
        84 25 84 81 01 25 72 03 81 81 01 03 08 00100080 21 25"""),
    "etm4 before a Trace Info": (A53, ETM4_SYNC + """
        95 01  f7  95 81 01  96 01  f7  90  81 31  9a 01020304  f7  9d 0102030405060708  95 01"""),
    "ptm": (A15.having(ETMCR=0x5000c000), ETM3_SYNC + """
        08 00100080 0b 78563412  08 01100080 45 78563412  80 82 88 9a b6 fe  0c  42 8101  66
        6e 44332211  76  72 8180808050 40  81 41 1c  81 41 9d 21  81 41 81 20"""),
    "etm4": (M33.having(TRCCONFIGR=0x711, TRCIDR0=0x2801ceff, TRCIDR1=0x4100f460, TRCIDR8=32),
             ETM4_SYNC + """
        01 0b 01 02 04  03 8101 05  02 ffffffffffffffffff  05  06 1f  06 91 30  06 c7 20  06 31
        06 44  0c 12  0d f2  0e 02  0f  13  2f 02  31 32 33 35 36 37 38 39 3f
        40 43 44 48 50 01 68 01 02 6c 01 6d 01 6e 01  70 71 80 88  9b 01020304
        9e 0102030405060708 a0 01  a6 01 02  ab 01020304 05  ac 05  af  00 05
        """ + bytes(range(0xc0, 0x100)).hex()),
    "ete": (ETE.having(TRCDEVARCH=0x47715a13), ETM4_SYNC + """
        01 01 40  06 01 70  06 23  81 d0 01020304 05060708  b7 01020304  b8 0102030405060708
        b9 0102030405060708  b0 b2  86 0102030405060708 10  9e 0102030405060708"""),
}


def comparable(lines):
    """Debian's OpenCSD is older than the listing that we match, and says a little less."""
    extra = r" ID:\w+;( \[.*? \];)?|; Decoder Sync point TINFO|(?<=Addr=0x)0*"
    return [re.sub(extra, "", line).split()
            for line in lines if line.startswith("Idx:")]


@pytest.mark.parametrize("name", AS_OPENCSD)
def test_as_opencsd(tmp_path, name):
    unit, trace = AS_OPENCSD[name]
    snapshot = write_snapshot(tmp_path, unit, trace_bytes(trace))
    lister = run("trc_pkt_lister", "-ss_dir", snapshot, "-logstdout", cwd=tmp_path)
    want = comparable(lister.stdout.splitlines())
    assert len(want) > 10
    assert comparable(dump(snapshot, "-p").lines) == want


@pytest.mark.parametrize("unit, script", [
    (A7.having(ETMCR=0xc), f"""
        {ETM3_SYNC} | A_SYNC : Alignment Synchronisation.
        00 {ETM3_SYNC} | A_SYNC : Alignment Synchronisation.
        2a 81 01 34 12 | NORM_DATA : Data trace packet.; Addr=0x????0081 (13:0) ~[0x81]; Val=0x1234
        22 81 80 80 80 1c | NORM_DATA : Data trace packet.; Addr=0xC0000001 ~[0xC0000001]; Val=0x0
        7a 05 | VAL_NOT_TRACED : Data trace value not traced.; Addr=0xC0000005 ~[0x5]
        58 | OOO_ADDR_PLC : Out of Order data address placeholder.; OO_Tag=0x2
        44 55 | OOO_DATA : Out of Order data value packet.; Val=0x55; OO_Tag=0x2
        50 | STORE_FAIL : Data Store Failed.
        62 | DATA_SUPPRESSED : Data trace suppressed.
        3c 05 | VMID : VMID change.; VMID=0x5
        12 | I_RESERVED : Reserved Packet Header
        84 84 | NOTSYNC : Trace Stream not synchronised"""),
    (A7, f"""
        {ETM3_SYNC} | A_SYNC : Alignment Synchronisation.
        02 | BAD_TRACEMODE : Invalid packet type for this trace mode."""),
    (M33, f"""
        {ETM4_SYNC} | I_ASYNC : Alignment Synchronisation.
        00 07 | I_BF_FLUSH : Branch Future Flush.
        00 | I_BAD_SEQUENCE : Invalid Sequence in packet.
        {ETM4_SYNC} | I_ASYNC : Alignment Synchronisation.
        9a 01 | I_INCOMPLETE_EOT : Incomplete packet at end of trace."""),
], ids=["data", "no data", "damage"])
def test_lines(tmp_path, unit, script):
    rows = [line.strip().split(" | ") for line in script.strip().splitlines()]
    trace = b"".join(trace_bytes(packet) for packet, _ in rows)
    lines = dump(write_snapshot(tmp_path, unit, trace), "-p").lines
    assert [line.split("\t")[1] for line in lines] == [text for _, text in rows]
