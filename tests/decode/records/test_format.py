"""R and C lines written from docs/formats/packed.md alone, well formed and not."""
import binascii
import json
import random
import re

import pytest

from support.project import ROOT, run

FIELDS = {"calls": 16, "time": 30, "depth": 4, "task": 0, "sender": 0, "rate": 26,
          "enter_cost": 10, "exit_cost": 10, "loss": 0, "kept": 4}
TIME, SET, SWITCH = 0, 1, 2
F, G, H = 0x1000, 0x2000, 0x3000


def number(value, width):
    bits = [value >> at & 1 for at in range(width)]
    value >>= width
    while value:
        bits += [1, value & 1, value >> 1 & 1]
        value >>= 2
    return bits + [0]


def difference(step):
    return number(2 * step if step >= 0 else -2 * step - 1, 11)


def wire_line(stream, line_number, bits):
    octets = [sum(bit << at for at, bit in enumerate(bits[start:start + 8]))
              for start in range(0, len(bits), 8)]
    digits = "".join(f"{octet:08b}" for octet in octets)
    body = f"{stream}{line_number:04X}{{" + "".join(
        chr(33 + int(digits[at:at + 6].ljust(6, "0"), 2)) for at in range(0, len(digits), 6))
    return f"~{body}}}{binascii.crc_hqx(body.encode(), 0xffff):04x}\n"


def ring_line(line_number, *events, version=1, last=True, core=0, **fields):
    """An event is (ticks,) for an exit, (callee, ticks) for an entry, or (kind, a, b)."""
    fields.setdefault("rate", 1_000_000)
    bits = number(version << 2 | last, 3) + number(core, 0)
    for name, width in FIELDS.items():
        bits += number(fields.get(name, 0), width)
    callee = 0
    for event in events:
        if len(event) == 1:
            bits += [0] + number(event[0], 7)
        elif len(event) == 2:
            bits += [1] + number(2, 3) + difference(event[0] - callee) + difference(0x102)
            bits += number(event[1], 7)
            callee = event[0]
        else:
            bits += [1] + number(0, 3) + number(event[1], 6) + number(event[2], 6)
            bits += number(event[0], 7)
    return wire_line("R", line_number, bits)


def digits(*values):
    for value in values:
        while value >= 32:
            yield 32 | value & 31
            value >>= 5
        yield value


def ring_line_v2(*events, hook_cost, line_number=0, tracer_ticks=0, **fields):
    """A whole flush in one line. An event is (ticks,) for an exit, or (callee, ticks).

    `tracer_ticks` ends the line, and so applies to the next line's first event.
    """
    header = dict.fromkeys(FIELDS, 0) | {"rate": 1_000_000, "enter_cost": 16 * hook_cost,
                                         "exit_cost": 16 * hook_cost} | fields
    payload = [6 + 8 + 16, *digits(0, *header.values(), 0)]
    last_callee = last_caller = 0
    for *callee, ticks in events:
        if not callee:
            payload += [ticks & 15, *digits(ticks >> 4)]
            continue
        steps = callee[0] - last_callee, callee[0] + 0x102 - last_caller
        last_callee, last_caller = callee[0], callee[0] + 0x102
        payload += [48 + (ticks & 3), *digits(ticks >> 2, *(2 * s if s >= 0 else -2 * s - 1
                                                            for s in steps))]
    payload += [61, *digits(tracer_ticks)] if tracer_ticks else []
    body = f"R{line_number:04X}{{" + "".join(chr(33 + digit) for digit in payload)
    return f"~{body}}}{binascii.crc_hqx(body.encode(), 0xffff):04x}\n"


def report(*lines):
    result = run("fwtrace", "report", "--json", "-", input="".join(lines))
    return {row["function"]: (row["calls"], row.get("self"), row.get("total"))
            for row in json.loads(result.stdout) if row["calls"] or row.get("self")}, result.stderr


def test_a_clock_that_never_moves_gets_a_note():
    assert "the clock never moved on core 0" in report(ring_line(0, (F, 0), (0,), time=7))[1]
    assert "the clock has no rate" in report(ring_line(0, (F, 3), (4,), rate=0))[1]
    assert report(ring_line(0, (F, 0), (1,), time=7))[1] == ""


def test_costs_sending_and_a_change_of_rate():
    rows, notes = report(ring_line(
        0, (F, 9), (G, 12), (TIME, 0, 20000), (1,),
        (TIME, 0, 5), (SET, 4, 2), (TIME, 0, 9999), (SET, 4, 0),
        (SET, 5, 2_000_000), (101,), enter_cost=32, exit_cost=16))
    assert rows == {"0x00001000": (1, 65_000, 20_065_000),
                    "0x00002000": (1, 20_000_000, 20_000_000)}
    assert notes == ""


def test_a_cost_that_exceeds_its_interval_comes_out_of_the_same_call():
    """The hooks take 10 ticks, but 16 between two entries and 4 between two exits."""
    rows, _ = report(ring_line_v2((F, 10), (G, 10), (H, 16), (15,), (4,), (110,),
                                  hook_cost=10))
    assert rows == {"0x00001000": (1, 100_000, 105_000), "0x00002000": (1, 0, 5000),
                    "0x00003000": (1, 5000, 5000)}


def test_the_same_if_the_hooks_take_longer_between_two_exits():
    rows, _ = report(ring_line_v2((F, 10), (G, 4), (H, 4), (15,), (19,), (116,), hook_cost=10))
    assert rows == {"0x00001000": (1, 100_000, 108_000), "0x00002000": (1, 3000, 8000),
                    "0x00003000": (1, 5000, 5000)}


def test_a_call_with_no_callees_keeps_its_time_after_a_shortfall():
    rows, _ = report(ring_line_v2((F, 10), (G, 10), (H, 16), (15,), (4,), (0x4000, 10), (17,),
                                  (110,), hook_cost=10))
    assert rows["0x00004000"][2] == pytest.approx(7000, abs=1000)
    assert rows["0x00001000"][2] == 112_000


def test_at_most_a_tick_and_one_calls_cost_is_carried_over():
    rows, _ = report(ring_line_v2((F, 10), *[(G, 0), (0,)] * 3, (110,),
                                  hook_cost=10))
    assert rows["0x00001000"][2] == (100 - 21) * 1000


@pytest.mark.parametrize("kept, total", [(2, 37_000), (0, 10_000)])
def test_a_missing_line_ends_only_the_calls_that_may_have_ended_in_it(kept, total):
    rows, notes = report(ring_line(0, (F, 0), (G, 10), last=False),
                         ring_line(2, (20,), (7,), calls=5, time=900, depth=2, kept=kept))
    assert rows["0x00001000"][2] == total
    assert "line 2: lines are damaged or missing; 3 calls lost" in notes


def test_the_tracers_time_in_a_missing_line_goes_to_no_function():
    first = ring_line_v2((F, 1), hook_cost=0)
    second = ring_line_v2((G, 10), (20,), hook_cost=0, line_number=1, calls=1, time=1, depth=1,
                          kept=1, tracer_ticks=5000)
    third = ring_line_v2((H, 5003), (30,), (4,), hook_cost=0, line_number=2, calls=2, time=31,
                         depth=1, kept=2)
    assert report(first, second, third)[0]["0x00001000"] == (1, 17_000, 67_000)
    assert report(first, third)[0]["0x00001000"] == (1, 4000, 34_000)


@pytest.mark.parametrize("loss, self_ns", [(1, 7000), (2, 4000)], ids=["dropped", "overwritten"])
def test_the_tracers_time_in_an_overwritten_block_goes_to_no_function(loss, self_ns):
    """After a drop the firmware stores the tracer's share again, so the interval is known."""
    first = ring_line_v2((F, 1), hook_cost=0)
    later = ring_line_v2((H, 3), (30,), (4,), hook_cost=0, line_number=1, calls=2, time=31,
                         depth=1, kept=2, loss=loss)
    assert report(first, later)[0]["0x00001000"][1] == self_ns


def test_line_numbers_and_the_count_of_calls_wrap():
    _, notes = report(ring_line(0xffff, (F, 0), (1,), calls=2**32 - 1),
                      ring_line(0, (F, 0), (1,), calls=0, time=1))
    loss, cut_stacks = notes.splitlines()
    assert "starts after the trace did" in loss and "more time" not in loss
    assert "outer functions" in cut_stacks


def test_what_a_later_release_may_add():
    rows, notes = report(ring_line(0, (F, 0), (99, 1, 2), (5,)), ring_line(1, version=3))
    assert rows == {"0x00001000": (1, 5000, 5000)}
    assert "newer version" in notes


def test_the_examples_in_the_manual():
    ring, count, old_ring = re.findall(
        r"^    (~[RC]0000.*)$", (ROOT / "docs/formats/packed.md").read_text(), re.MULTILINE)
    assert report(ring)[0] == report(old_ring)[0] == {"0x00001000": (1, 30_000, 30_000)}
    assert report(count)[0] == {"0x00001000": (300, None, None)}


def test_lines_with_impossible_values_neither_crash_nor_hang():
    rng = random.Random(5)

    def value():
        return rng.choice((0, 1, 2, 3, 40, 2**16 + 1, 2**32 - 1, 2**64 - 1))

    def event():
        return rng.choice(((value(),), (rng.choice((F, G, H)), value()),
                           (rng.randrange(10), value(), value())))

    lines = []
    for at in range(3000):
        fields = {name: value() for name in rng.sample(list(FIELDS), 2)}
        line = ring_line(at + rng.choice((0, 0, 0, 2)), *(event() for _ in range(4)),
                         core=rng.choice((0, 0, 1, 300)), **fields)
        noise = number(4, 3) + [rng.random() < 0.3 for _ in range(rng.randrange(640))]
        lines += [line, wire_line(rng.choice("RC"), at, noise)]
    result = run("fwtrace", "info", "-", input="".join(lines), timeout=60)
    assert "malformed records" in result.stderr


def numbered(count, **fields):
    return [ring_line(at & 0xffff, (F, 0), (1,), calls=at, time=at, **fields)
            for at in range(count)]


def test_an_overlap_longer_than_the_line_numbers():
    lines = numbered(66000)
    rows, notes = report(*lines[:65900], *lines[5:])
    assert (rows["0x00001000"][0], notes) == (66000, "")


def test_a_second_board_is_no_repeat():
    ours, theirs = numbered(4), numbered(4, rate=5)
    for at in 3, 1:
        assert "a second board" in report(*ours, theirs[at])[1]


def test_a_core_whose_last_line_is_damaged():
    first, second = numbered(4), numbered(2, core=1)
    _, notes = report(first[0], second[0], first[1], second[1].replace("}", "!}"), *first[2:])
    assert "line 4: lines are damaged or missing" in notes


@pytest.mark.parametrize("size", range(1, 10))
def test_a_line_that_is_cut_in_its_head_and_sent_again_is_no_loss(size):
    lines = numbered(0x70)
    cut = *lines[:0x6e], lines[0x6e][:size], *lines[0x6e:]
    assert report(*cut) == (report(*lines)[0], "")


def test_a_cut_head_that_may_be_another_line_is_a_loss():
    lines, other_core = numbered(0x70), numbered(1, core=1)
    for log in ([*lines[:0x6d], "~R006", *lines[0x6e:]],
                [*lines[:0x6e], "~R005", *lines[0x6e:]],
                [*lines[:0x6e], "~C006", *lines[0x6e:]],
                [*other_core, lines[0], "~R000", *lines[1:]]):
        assert "lines are damaged or missing" in report(*log)[1]


def test_the_rest_of_a_line_that_was_sent_again_is_no_loss():
    lines = numbered(4)
    head, rest = lines[1][:12], lines[1][12:]
    assert report(lines[0], head, *lines[1:3], rest, lines[3]) == (report(*lines)[0], "")
    for log in [*lines[:3], rest, lines[3]], [lines[0], head, *lines[1:3], rest]:
        assert "lines are damaged or missing" in report(*log)[1]
