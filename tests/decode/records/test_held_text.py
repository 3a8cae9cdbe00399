"""`fwtrace tree` puts a ring's console text among the calls that printed it."""
import json
import re

import pytest

from support.firmware import run_app
from support.project import run

SAME = "the same long line, over and over and over again"
PRINTED = [text for n in range(40) for text in [f"round {n}"] + [SAME] * (n % 3 + 1)]


@pytest.fixture(scope="module")
def streamed(tmp_path_factory):
    return run_app(tmp_path_factory.mktemp("streamed"), "tracer_text")


def tree(firmware, lines=None, *options):
    log = firmware.console if lines is None else "".join(lines)
    return json.loads(run("fwtrace", "tree", "--json", "--no-fold", "-e", firmware.elf, *options,
                          "-", input=log).stdout)


def texts(rows):
    return [row["text"] for row in rows if row["kind"] == "text"]


def unexplained(rows):
    """The firmware marks each line that it prints. These rows lack their partner, with no gap."""
    rows = [row for row in rows if row["kind"] in ("mark", "gap") or
            row["kind"] == "text" and "start" in row]
    edge = [{"kind": "gap"}]
    wrong = []
    for row, after in zip(edge + rows, rows + edge):
        kinds = row["kind"], after["kind"]
        if kinds == ("text", "mark"):
            if not re.search(rf"{after['text']}\b", row["text"], re.IGNORECASE):
                wrong.append(row)
        elif kinds[0] == kinds[1] != "gap":
            wrong.append(after)
    return wrong


def test_each_line_is_under_the_call_that_printed_it(streamed):
    rows, open_calls, timed = tree(streamed), {}, []
    for row in rows:
        if row["kind"] == "call":
            open_calls[row["depth"]] = row["function"]
        elif row["kind"] == "text" and "start" in row:
            timed.append((open_calls[row["depth"] - 1], row["text"]))

    assert "round ~" in streamed.console, "no drain split a line"
    assert timed == [("say_same" if text == SAME else "say_round", text) for text in PRINTED]
    assert not unexplained(rows)
    assert texts(rows)[-1] == "firmware: exit status 0"


def test_a_lost_line_of_records_moves_no_other_text(streamed):
    lines = streamed.console.splitlines(keepends=True)
    for at in [at for at, line in enumerate(lines) if line.startswith("~R")][:24]:
        rows = tree(streamed, lines[:at] + [lines[at][1:]] * (at % 2) + lines[at + 1:])
        assert not unexplained(rows), at
        assert [text for text in texts(rows) if "}" not in text][:-1] == PRINTED, at


def test_a_lost_line_of_text_and_a_stray_one(streamed):
    log = streamed.console.replace("\033[1mround 4\033[0m\n", "").replace(
        "\033[1mround 2\033", "noise\n\033[1mround 2\033")
    rows = tree(streamed, [log])

    assert [row["text"] for row in unexplained(rows)] == ["round 4"]
    assert texts(rows).index("noise") + 1 == texts(rows).index("round 2")


def test_a_late_join_lacks_only_the_text_that_it_missed(streamed):
    lines = streamed.console.splitlines(keepends=True)
    rows = tree(streamed, lines[lines.index("\033[1mround 3\033[0m\n"):])
    first = next(at for at, row in enumerate(rows) if row["kind"] == "text")

    assert [row["text"] for row in rows[first:first + 2]] == ["round 3", "round 3"]
    assert not unexplained(rows[first:])


def test_a_log_with_times_colours_and_another_case(streamed):
    rows = tree(streamed, [f"[1.5] \033[32m{line.upper()}\033[0m\r\n"
                           for line in streamed.console.splitlines() if line])
    # Where the ring was sent in mid-line, the logger has put a time in mid-line too.
    assert "round ~" in streamed.console
    assert sum(row["kind"] == "text" and "start" in row for row in rows) == len(PRINTED)


def test_text_older_than_a_wrapped_ring_comes_before_the_gap(tmp_path):
    rows = tree(run_app(tmp_path, "tracer_text", CONFIG_TRACE_RING_FLIGHT_RECORDER="y"))
    gap = next(at for at, row in enumerate(rows) if row["kind"] == "gap")
    later = [row for row in rows[gap:] if row["kind"] == "text"][:-1]

    assert len(later) > 10 and all("start" in row for row in later)
    assert not unexplained(rows)
    assert texts(rows)[:-1] == PRINTED


def test_without_the_option_text_stays_in_log_order(tmp_path):
    rows = tree(run_app(tmp_path, "tracer_text", CONFIG_TRACE_RING_CONSOLE_LINES="n"))

    assert rows[0]["text"] == "round 0"
    assert not any(row["kind"] == "text" and "start" in row for row in rows)
    assert texts(rows)[:-1] == PRINTED


def test_more_text_than_is_held_is_all_shown(streamed):
    banner = [f"banner {n}\n" for n in range(70_000)] + ["x" * 9000 + "\n"]
    rows = tree(streamed, banner + [streamed.console])

    assert "".join(texts(rows)[:-1]) == "".join(line.strip() for line in banner + PRINTED)
    assert not unexplained(rows)


def test_log2dress_passes_text_on_as_it_comes(streamed):
    shown = run("log2dress", "-e", streamed.elf, streamed.log).stdout
    assert shown.index(SAME) < shown.index(" calls ")
