"""Runs the views of source lines, and reads what they write."""
import json
from collections import defaultdict
from dataclasses import dataclass, field

from support.firmware import TEST_APPS
from support.project import run

SUBJECT = TEST_APPS / "profiled" / "subject.c"
# How often one build of the subject makes each call.
SUBJECT_CALLS = {"quarter": 100, "rest": 300, "never": 0, "tenth": 40, "repeated": 1200}


def view(command, firmware, *options, **keywords):
    result = run("fwtrace", command, "-e", firmware.elf, *options, firmware.log, **keywords)
    if command == "coverage" and result.stdout.startswith("TN:"):
        read_lcov(result.stdout)
    return result


def line_of(text, path=SUBJECT):
    """The number of the first line that holds some text."""
    return next(n for n, line in enumerate(path.read_text().splitlines(), 1) if text in line)


def annotated(firmware, path, *options):
    """The rows of `annotate --json` for one file, by line."""
    rows = json.loads(view("annotate", firmware, "--json", *options).stdout)
    return {row["line"]: row for row in rows if row["file"] == str(path)}


@dataclass
class Coverage:
    lines: dict = field(default_factory=dict)
    functions: dict = field(default_factory=dict)
    starts: dict = field(default_factory=dict)
    # By line: taken and not taken for each branch in turn, or "-".
    branches: dict = field(default_factory=lambda: defaultdict(list))


def check_as_lcov_2(path, coverage):
    """lcov 2's rules. A function has the lines from its own up to the next function's.

    Functions that start on one line are names of one function.
    """
    assert coverage.starts.keys() == coverage.functions.keys(), path
    for line, outcomes in coverage.branches.items():
        evaluated = any(outcome not in ("-", 0) for outcome in outcomes)
        assert evaluated == bool(coverage.lines[line]), f"{path}:{line}: branches and line differ"
    for name, start in coverage.starts.items():
        assert start in coverage.lines, f"{path}:{start}: {name} starts on a line with no DA"
        end = min((line for line in coverage.starts.values() if line > start), default=2 ** 32)
        ran = any(count for line, count in coverage.lines.items() if start <= line < end)
        called = any(calls for alias, calls in coverage.functions.items()
                     if coverage.starts[alias] == start)
        assert ran == called, f"{path}:{start}: {name} and its lines differ"


def read_lcov(text):
    """A tracefile's records by file, after checking that they agree with one another."""
    files = {}
    for line in text.splitlines():
        tag, _, rest = line.partition(":")
        words = rest.split(",")
        if tag == "SF":
            coverage = files[rest] = Coverage()
        elif tag == "DA":
            coverage.lines[int(words[0])] = int(words[1])
        elif tag == "FN":
            coverage.starts[words[1]] = int(words[0])
        elif tag == "FNDA":
            count, name = words
            assert name not in coverage.functions
            coverage.functions[name] = int(count)
        elif tag == "BRDA":
            coverage.branches[int(words[0])].append(words[3] if words[3] == "-" else int(words[3]))
    for path, coverage in files.items():
        check_as_lcov_2(path, coverage)
    return files
