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
    return run("fwtrace", command, "-e", firmware.elf, *options, firmware.log, **keywords)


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
    # By line: taken and not taken for each branch in turn, or "-".
    branches: dict = field(default_factory=lambda: defaultdict(list))


def read_lcov(text):
    files = {}
    for line in text.splitlines():
        tag, _, rest = line.partition(":")
        words = rest.split(",")
        if tag == "SF":
            coverage = files[rest] = Coverage()
        elif tag == "DA":
            coverage.lines[int(words[0])] = int(words[1])
        elif tag == "FNDA":
            count, name = words
            assert name not in coverage.functions
            coverage.functions[name] = int(count)
        elif tag == "BRDA":
            coverage.branches[int(words[0])].append(words[3] if words[3] == "-" else int(words[3]))
    return files
