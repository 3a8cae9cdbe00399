"""A log gives the same result however it was saved."""
import pytest

from support.calls import gmon_arcs, record
from support.project import run

ARCS = {(0x00100081, 0x00104e9c): 2, (0x00104ebf, 0x0010a034): 1}
RECORDS = [record(callee, caller) for (caller, callee), n in ARCS.items() for _ in range(n)]
CLEAN = "booting, mask & ~0xff is clear\n" + "".join(RECORDS)

SAVED = {
    "clean": CLEAN.encode(),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").rstrip().encode(),
    "upper case": CLEAN.upper().encode(),
    "one line": CLEAN.replace("\n", "").encode(),
    "prefixes": CLEAN.replace("~0x0", "[  1.25] <7>\033[1;32m~0x0").encode(),
    "colour inside": CLEAN.replace("(", "\033[0m(\033[K").encode(),
    "spaces": CLEAN.replace("(", " (\u00a0").encode(),
    "nuls": CLEAN.replace("4", "4\0").encode(),
    "noise": b"\xff\xfe\0~\xf8~0x\0" + CLEAN.encode(),
    "appended utf-16": CLEAN.split("\n", 1)[0].encode() * 9 + CLEAN.encode("utf-16"),
    **{name: CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"]},
}


def as_in_gmon(arcs):
    """gmon.out has an address inside the call where the log has the return address."""
    return {((caller & ~1) - 1, callee): count for (caller, callee), count in arcs.items()}


def read_arcs(path):
    rows = [line.split() for line in path.read_text().splitlines()]
    return {(int(caller, 16), int(callee, 16)): int(count) for caller, callee, count in rows}


@pytest.mark.parametrize("name", SAVED)
def test_saved_form(tmp_path, name):
    assert run("genprof", "-", input=SAVED[name], text=False, cwd=tmp_path).stderr == b""
    assert gmon_arcs(tmp_path / "gmon.out") == as_in_gmon(ARCS)


@pytest.mark.parametrize("cut", [4, 11, 12, 17, 22])
def test_cut_off_record_is_reported_and_not_counted(tmp_path, cut):
    for ending in "", "\n":
        result = run("genprof", "-", input=CLEAN + RECORDS[0][:cut] + ending, cwd=tmp_path)
        assert "line 5: cut-off record" in result.stderr
        assert gmon_arcs(tmp_path / "gmon.out") == as_in_gmon(ARCS)


@pytest.mark.parametrize("damaged", ["4e9c(0x00100081)\n", "~0x0104e9c(0x00100081)\n"])
def test_record_that_lost_its_head_or_a_digit(tmp_path, damaged):
    assert "line 1: cut-off" in run("genprof", "-", input=damaged + CLEAN, cwd=tmp_path).stderr
    assert gmon_arcs(tmp_path / "gmon.out") == as_in_gmon(ARCS)


def test_real_terminals(corpus, tmp_path):
    logs = list(corpus.glob("console/*.log"))
    assert logs
    for log in logs:
        notes = run("genprof", log, cwd=tmp_path).stderr
        assert gmon_arcs(tmp_path / "gmon.out") == as_in_gmon(
            read_arcs(corpus / "console/expected.arcs"))
        assert notes.count("cut-off record, not counted; 1 call lost") == ("noise" in log.name)


def test_coreboot_boot(corpus, tmp_path):
    expected = read_arcs(corpus / "coreboot/boot.arcs")
    run("genprof", corpus / "coreboot/boot.log", cwd=tmp_path)
    assert len(as_in_gmon(expected)) == len(expected)
    assert gmon_arcs(tmp_path / "gmon.out") == as_in_gmon(expected)
