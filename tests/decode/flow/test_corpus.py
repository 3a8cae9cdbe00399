"""The decoder against real captures, as OpenCSD, DS-5 and perf read them."""
import csv
import lzma
import re
import sys
from collections import defaultdict

import pytest

from support.project import BIN, SHARED, run
from support.traces import dump

SNAPSHOTS = SHARED / "corpus" / "snapshots"
LARGE = "bugfix-exact-match"
NAMES = sorted(path.parent.name for path in SNAPSHOTS.glob("*/expected")) or [LARGE]

# In ete_ip the model leaves out the target of a return, and then an exception follows. OpenCSD
# walks on from after the return to the exception's address.
WRONG_REFERENCE = """\
FAIL ete_ip ETB_1.flow: ID 2, item 313
  want 1aa93c 1b37f4 9134
  got  1aa93c 1aa948 3
"""
INVENTED = "range 1aa948 1b37f4"


def expected(corpus, name, file):
    with lzma.open(corpus / "snapshots" / name / "expected" / file, "rt") as text:
        return text.read().splitlines()


@pytest.mark.parametrize("kind, report", [
    ("packets", "conformance: 42 passed, 0 failed\n"),
    ("flow", WRONG_REFERENCE + "conformance: 41 passed, 1 failed\n"),
], ids=["packets", "flow"])
def test_conformance(corpus, kind, report):
    result = run(sys.executable, SHARED / "bin" / "conformance", "--fwtrace", BIN / "fwtrace",
                 "--only", kind, status=None)
    assert result.stdout == report


def test_the_range_that_we_leave_out_cannot_have_run(corpus):
    listing = run("arm-none-eabi-objdump", "-D", "-bbinary", "-marm", "--adjust-vma=0x1a0000",
                  "--start-address=0x1aa944", "--stop-address=0x1b37f4",
                  corpus / "snapshots/ete_ip/bindir_32/VAL_NON_DET_CODE_exec").stdout
    assert re.search(r"1aa944:.*\tpop\t{r4, r5, r6, pc}", listing)
    assert len(re.findall(r"\t(b|bl|bx)\t", listing)) > 1000


def reference_item(kind, text):
    """One of OpenCSD's elements in our words, or None for one that we do not have."""
    def field(pattern):
        match = re.search(pattern, text)
        return match and match[1]

    if kind == "INSTR_RANGE":
        start, end = re.search(r"0x(\w+):\[0x(\w+)\]", text).groups()
        return f"range {start} {end}"
    if kind == "PE_CONTEXT":
        ids = (" vmid=", field(r"VMID=0x(\w+)")), (" id=", field(r"CTXTID=0x(\w+)"))
        return ("context " + field(r"\) (\w+;\s\d+-bit)").replace(";", "") +
                "".join(name + value for name, value in ids if value))
    if kind == "EXCEPTION":
        number = int(field(r"num \((\w+)\)"), 16)
        return f"exception {number} at " + field(r"addr:0x(\w+)")
    if kind == "TIMESTAMP":
        return "timestamp %d" % int(field(r"TS=(\w+)"), 16)
    if kind == "CYCLE_COUNT":
        count = field(r"CC=(\d+)")
        return count and int(count) and "cycles " + count or None
    if kind == "ADDR_NACC":
        return "gap at " + field(r"0x(\w+)")
    if kind == "INSTRUMENTATION":
        return "instrumentation %d" % int(field(r"(0x\w+)"), 16)
    if kind == "MEMTRANS":
        return "transaction-" + field(r"(\w+)").lower()
    return {"EXCEPTION_RET": "exception-return", "SYNC_MARKER": "timestamp-marker",
            "TRACE_ON": "trace-on", "I_RANGE_NOPATH": "unknown-path"}.get(kind)


def our_item(text):
    text = re.sub(r" @\d+$", "", text)
    if text.startswith("gap") and "outside every image" not in text:
        return None
    words = re.sub(r" \(.*\)", "", text).split()
    return " ".join(words[:{"range": 3, "trace-on": 1, "unknown-path": 1}.get(words[0])])


def normalised(items, has_cycle_events):
    """Joins the ranges that touch, and drops the contexts that change nothing."""
    result, context = [], None
    for item in filter(None, items):
        words = item.split()
        if item in (context, INVENTED) or (words[0] == "cycles" and not has_cycle_events):
            continue
        # OpenCSD tries an address that it has no code for again when an exception comes.
        if words[0] == "gap" and result[-1:] == [item]:
            continue
        if words[0] == "context":
            context = item
        if words[0] == "range" and result and result[-1].split()[::2] == ["range", words[1]]:
            item = f"range {result.pop().split()[1]} {words[2]}"
        result.append(item)
    # OpenCSD only gives a context once an instruction or an exception comes after it.
    last_use = max(at for at, item in enumerate(result)
                   if at == 0 or item.startswith(("range", "exception", "gap")))
    return [item for at, item in enumerate(result) if at < last_use or "context" not in item]


@pytest.mark.parametrize("name", [name for name in NAMES if name != LARGE])
def test_events_come_where_opencsd_has_them(corpus, name):
    for path in (corpus / "snapshots" / name / "expected").glob("*.flow.xz"):
        want, got = defaultdict(list), defaultdict(list)
        for line in expected(corpus, name, path.name):
            source, kind, text = re.search(r"ID:(\w+); \w+_ELEM_(\w+)\((.*)", line).groups()
            if item := reference_item(kind, text):
                want[source].append(item)
        for line in dump(corpus / "snapshots" / name, "-b", path.name.split(".")[0]).lines:
            source, text = line.split(" ", 1)
            got[source].append(our_item(text))
        if len(want) == len(got) == 1:
            got = dict(zip(want, got.values()))
        for source in want:
            assert normalised(got[source], name != "TC2") == normalised(want[source], name != "TC2")


def test_events_of_the_large_capture(corpus):
    reference = corpus / "snapshots" / LARGE / "expected" / "etr_0.flow.xz"
    lines = run("xzgrep", "-Fv", "_RANGE", reference).stdout.splitlines()
    want = (reference_item(*re.search(r"_ELEM_(\w+)\((.*)", line).groups()) for line in lines)
    got = (our_item(line[3:line.index(" after")])
           for line in dump(corpus / "snapshots" / LARGE, "-d").lines)
    assert normalised(got, True) == normalised(want, True)


@pytest.mark.parametrize("name", ["TC2", "tc2-ptm-rstk-t32", "armv8_1m_branches", "001-ack_test"])
def test_branches_are_classified_and_taken_as_opencsd_says(corpus, name):
    path, = (corpus / "snapshots" / name / "expected").glob("*.flow.xz")
    by_source = sorted(expected(corpus, name, path.name), key=lambda line: line.split()[1])
    want = re.findall(r":\[0x(\w+)\] \S+ last_sz\((\d)\) \(ISA=(\w+)\) (\w) (i?)BR(.*b\+link)?",
                      "\n".join(by_source))
    got = re.findall(r"range \w+ (\w+) \d+ (\w+)/(\d) (\w) (i?)n?direct( link)?",
                     "\n".join(dump(corpus / "snapshots" / name).lines))
    assert want
    assert [(end, size, isa, *rest) for end, isa, size, *rest in got] == [
        (*fields, link and " link") for *fields, link in want]


@pytest.mark.parametrize("source", ["10", "11", "12"])
def test_etm3_agrees_with_ds5(corpus, source):
    """DS-5 adds a break's cycles to the first instruction after it; we give them separately."""
    rows = csv.reader(expected(corpus, "TC2", f"ds5-id{source}.tsv.xz"), delimiter="\t")
    want = [(int(row[2][2:], 16), row[7] != "fail", int(row[4])) for row in rows
            if row[0] == "Instruction"]
    got, after_break = [], False
    for words in map(str.split, dump(corpus / "snapshots" / "TC2").lines):
        if words[:2] == [source, "range"]:
            cycles = want[len(got)][2] if after_break else int(words[-1].split("=")[1])
            got.append((int(words[2], 16), words[6] == "E", cycles))
            after_break = False
        after_break |= words[:2] == [source, "trace-on"]
    assert got == want


def test_ptm_cycles_agree_with_opencsd(corpus):
    want = re.findall(r"ID:13; \w+RANGE.*:\[0x(\w+).*CC=(\d+)",
                      "\n".join(expected(corpus, "TC2", "ETB_0.flow.xz")))
    got = re.findall(r"13 range \w+ (\w+).*cycles=(\d+)",
                     "\n".join(dump(corpus / "snapshots" / "TC2").lines))
    assert want and got == want


@pytest.mark.parametrize("name", ["TC2", "a57_single_step"])
def test_frames(corpus, name):
    path, = (corpus / "snapshots" / name / "expected").glob("*.frames.xz")
    assert dump(corpus / "snapshots" / name, "-f").lines == expected(corpus, name, path.name)


@pytest.mark.parametrize("name", NAMES)
def test_neither_portions_nor_threads_change_the_result(corpus, name):
    snapshot = corpus / "snapshots" / name
    flow = dump(snapshot, "-d")
    assert dump(snapshot, "-d", "-c", 1) == flow
    assert dump(snapshot, "-d", "-t", 3, "-c", 1000) == flow
    if name != LARGE:
        assert dump(snapshot, "-p", "-f", "-c", 1) == dump(snapshot, "-p", "-f")


@pytest.mark.parametrize("name", NAMES)
def test_framing_is_detected(corpus, name):
    snapshot = corpus / "snapshots" / name
    for path in snapshot.glob("expected/*.flow.xz"):
        options = "-d", "-b", path.name.split(".")[0]
        assert dump(snapshot, *options, "-F", "auto") == dump(snapshot, *options)
