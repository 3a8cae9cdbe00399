"""In each protocol, OpenCSD must decode exactly the instructions that the board lists as traced."""
import pytest

from support.project import run
from util.vboard.opencsd import check_ranges, decode, numbers, ranges
from util.vboard.scripts import (BOARDS, is_etm3, run_script, source_access, start_path,
                                 start_source, stop_sink, stop_source, writes)

WORK = ["rare 2", "work c", "context 12345678", "tick 1a3", "rare 30", "sleep", "work 8"]

# OpenCSD follows a return stack only if ETMCCER announces one, and a Cortex-A9's does not.
FULL_PTM = {"ETMCCER": 0x00C008EA}


def trace(directory, image, board, options=(), more=(), work=WORK, flags=(), ids=None):
    """Checks OpenCSD's decode, and returns the run, the traced instructions and the elements."""
    ids = ids or (FULL_PTM if board == "zynq7000" and options else None)
    flags = [*flags, *(f"--reg={name}={value}" for name, value in (ids or {}).items())]
    script = start_path(board) + start_source(board, options, more) + work
    result = run_script(directory, image, board, script, "--traced-only", *flags)
    traced = result.instructions
    elements = decode(directory, image, board, options, ids=ids)
    assert len(traced) > 200
    check_ranges(elements, traced)
    return result, traced, elements


def function(image, board, name):
    table = run("nm", "-S", image(board) / "firmware.elf").stdout
    address, size = next(line.split()[:2] for line in table.splitlines()
                         if line.endswith(" " + name))
    return range(int(address, 16) & ~1, (int(address, 16) & ~1) + int(size, 16))


def address_range(board, span):
    if is_etm3(board):
        return [(0x040, span.start), (0x044, span.stop), (0x080, 1), (0x084, 1)]
    return [(0x400, span.start), (0x408, span.stop - 1)]


@pytest.mark.parametrize("board, options", [
    *((board, ()) for board in BOARDS),
    *((board, ("broadcast",)) for board in BOARDS),
    *((board, ("stack",)) for board in BOARDS[1:]),
])
def test_ranges_and_exceptions(tmp_path, image, board, options):
    result, traced, elements = trace(tmp_path, image, board, options)
    kinds = [line.split()[2] for line in result.lines if line.startswith("# exception")]
    expected = {"irq": 14, "call": 10} if is_etm3(board) else \
        {"irq": 15, "call": 11} if board == "stm32h743" else {"irq": 14, "call": 2}
    assert set(kinds) == {"irq", "call"}
    assert numbers(elements, r"excep num \(0x(\w+)") == [expected[kind] for kind in kinds]
    assert len({each.isa for each in traced}) == (2 if is_etm3(board) else 1)


@pytest.mark.parametrize("board", BOARDS[1:])
def test_the_return_stack_saves_bytes_and_broadcast_costs_them(tmp_path, image, board):
    def size(*options):
        result, _, _ = trace(tmp_path, image, board, options, work=["work 10"])
        return result.totals["trace_bytes"]
    assert size("stack") < 0.95 * size() and size() < 0.7 * size("broadcast")


@pytest.mark.parametrize("board", BOARDS)
def test_cycle_counts_add_up(tmp_path, image, board):
    _, traced, elements = trace(tmp_path, image, board, ["cycles"], flags=["--branch-cycles=9"])
    span = traced[-1].cycle - traced[0].cycle
    assert span > 1.3 * len(traced)
    # The sum includes the last instruction's cycles, but not a final count below the threshold.
    assert -4 < sum(numbers(elements, r"CC=(\d+)", 10)) - span <= 10


@pytest.mark.parametrize("board, ids", [
    ("beagleboard", {"ETMIDR": 0x411CF250, "ETMCCER": 0x344008F2}),
    ("zynq7000", {"ETMIDR": 0x411CF312, "ETMCCER": 0x35C01AC2}),
    *((board, None) for board in BOARDS[2:]),
])
def test_timestamps_and_context(tmp_path, image, board, ids):
    options = ["time", "cycles", *(["context"] if board != "stm32h743" else [])]
    work = [line for line in WORK if line != "sleep"]
    _, traced, elements = trace(tmp_path, image, board, options, work=work, ids=ids)
    stamps = numbers(elements, r"TS=0x(\w+)")
    assert len(stamps) > 20 and stamps == sorted(stamps)
    assert set(stamps) <= {each.cycle + late for each in traced for late in (1, 2)}
    if "context" in options:
        assert list(dict.fromkeys(numbers(elements, r"CTXTID=0x(\w+)"))) == [0, 0x12345678]


def test_an_early_ptm_has_gray_timestamps(tmp_path, image):
    _, traced, elements = trace(tmp_path, image, "zynq7000", ["time"], work=["work c"])
    ends = {each.cycle + 1 for each in traced}
    stamps = set(numbers(elements, r"TS=0x(\w+)"))
    # OpenCSD 1.3 prints them still in Gray code.
    assert len(stamps) > 1 and stamps <= {time ^ time >> 1 for time in ends}
    assert not stamps <= ends


@pytest.mark.parametrize("board", ["beagleboard", "zynq7000", "zynqmp", "armv9-generic"])
@pytest.mark.parametrize("exclude", [False, True])
def test_address_ranges(tmp_path, image, board, exclude):
    span = function(image, board, "work")
    choice = (0x024, 1 | exclude << 24) if is_etm3(board) else (0x084, 1 << 16 * exclude)
    _, traced, _ = trace(tmp_path, image, board, ["stack"] * (board != "beagleboard"),
                         [*address_range(board, span), choice], ["tick 1a3", "work 30"])
    assert all((each.address in span) != exclude for each in traced)


@pytest.mark.parametrize("board", ["beagleboard", "zynq7000", "zynqmp"])
def test_start_and_stop_points(tmp_path, image, board):
    start, stop = (function(image, board, name).start for name in ("work", "rare_branches"))
    more = [(0x040, start), (0x044, stop), (0x080, 1), (0x084, 1), (0x018, 0x20001),
            (0x024, 3 << 24)] if is_etm3(board) else \
        [(0x400, start), (0x408, stop), (0x088, 0x20001), (0x080, 1)]
    _, traced, _ = trace(tmp_path, image, board, more=more, work=["rare 1", "work 4", "rare 1"])
    assert traced[0].address == start
    # The stop point itself is traced by ETMv4 alone, which then runs on to the next branch.
    assert (stop in [each.address for each in traced[-2:]]) != is_etm3(board)
    assert sum(each.address in range(stop, stop + 16) for each in traced) <= 2


@pytest.mark.parametrize("board", ["zynqmp", "armv9-generic"])
def test_strobing_opens_windows(tmp_path, image, board):
    more = [(0x208, 0x20001), (0x20C, 0x20002), (0x140, 199), (0x150, 0x10001), (0x144, 4),
            (0x154, 0x8102), (0x160, 199), (0x100, 0x81), (0x080, 0x203)]
    result, traced, elements = trace(tmp_path, image, board, ["stack"], more, ["work 80"])
    windows = sum(element.startswith("TRACE_ON") for element in elements)
    assert windows == -(-result.totals["running_cycles"] // 1000) > 10
    # A window runs on to the next branch.
    assert all((each.cycle - traced[0].cycle) % 1000 < 230 for each in traced)


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("crash, kind, cause", [
    ("trap", "undefined|breakpoint", "instruction"), ("load", "data-abort", "bad data access"),
    ("jump", "fetch-abort", "bad instruction fetch")])
def test_faults_are_traced(tmp_path, image, board, crash, kind, cause):
    result, _, elements = trace(tmp_path, image, board, ["cycles"], work=[crash])
    (event,) = [line.split() for line in result.lines if line.startswith("# exception")]
    assert event[2] in kind.split("|") and cause in result.console and event[3] in result.console
    assert sum(element.startswith("EXCEPTION(") for element in elements) == 1


@pytest.mark.parametrize("board", BOARDS)
def test_returns_are_marked_only_on_request(tmp_path, image, board):
    plain, _, _ = trace(tmp_path, image, board)
    assert "# return" not in plain.lines
    lines = trace(tmp_path, image, board, flags=["--mark-returns"])[0].lines
    resumes, returns = [], 0
    for line, after in zip(lines, lines[1:]):
        if line.startswith("# exception"):
            resumes.append(line.split()[3])
        elif line == "# return":
            returns += 1
            assert resumes.pop() == after.split()[3 if after.startswith("# exception") else 0]
    assert returns > 1 and not resumes


def test_tail_chaining(tmp_path, image):
    pend_both = writes(0xE000ED04, (0, 1 << 28 | 1 << 26))
    result, _, elements = trace(tmp_path, image, "stm32h743", ["cycles"],
                                work=["tick ffff", *pend_both, "work 1"])
    assert numbers(elements, r"excep num \(0x(\w+)") == [14, 15]
    assert [line.endswith("tail-chained") for line in result.lines if "exception" in line] == \
        [False, True]


@pytest.mark.parametrize("board", BOARDS)
def test_overflow_leaves_gaps(tmp_path, image, board):
    result, traced, elements = trace(tmp_path, image, board, flags=["--fault=overflow"])
    assert any("overflow" in element for element in elements)
    assert len(traced) < result.totals["running_cycles"] - 25


@pytest.mark.parametrize("board", BOARDS)
def test_a_wrapped_buffer_holds_the_end_of_the_trace(tmp_path, image, board):
    script = start_path(board) + start_source(board) + ["work 200"] + stop_source(board) + \
        stop_sink(board)
    result = run_script(tmp_path, image, board, script, "--traced-only")
    assert (tmp_path / "buffer.bin").stat().st_size == 4096 < result.totals["trace_bytes"]
    elements = decode(tmp_path, image, board, (), "buffer.bin", framed=board != "armv9-generic")
    count = sum(each[2] for each in ranges(elements))
    traced = result.instructions
    assert 0.6 * 4096 / result.totals["trace_bytes"] < count / len(traced) < 1
    check_ranges(elements, traced[-count:])


def test_counters_survive_a_stop(tmp_path, image):
    board = "zynqmp"
    more = [(0x140, 0xFFFF), (0x150, 0x10001), (0x160, 0xFFFF)]
    script = start_path(board) + start_source(board, more=more) + ["work 3"] + \
        stop_source(board) + [source_access(board, 0x160)]
    result = run_script(tmp_path, image, board, script, "--traced-only")
    assert result.values[-1] == 0xFFFF - result.totals["running_cycles"]
