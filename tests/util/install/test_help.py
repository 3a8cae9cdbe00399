"""--help and --version, and the man pages and completion that are made from --help."""
import re
import shlex

import pytest

from support.project import BIN, ROOT, run

VERSION = re.search(r"^VERSION := (\S+)", (ROOT / "Makefile").read_text(), re.M)[1]
COMMANDS = sorted(path.stem[len("cmd_"):] for path in ROOT.glob("util/fwtrace/cmd_*.c"))
EVERYTHING = sorted(path.name for path in BIN.iterdir()) + [f"fwtrace {name}" for name in COMMANDS]
OPTION = r"(?<![\w-])(--[a-z][a-z0-9-]*|-[A-Za-z])(?![\w-])"


def complete(line):
    words = " ".join(shlex.quote(word) for word in line.split(" "))
    return run("bash", "-c", f"""source util/install/completion.bash; PATH={BIN}:$PATH
        COMP_WORDS=({words}); COMP_CWORD={line.count(' ')}
        _fwtrace; echo "${{COMPREPLY[*]}}" """, cwd=ROOT).stdout.split()


@pytest.mark.parametrize("program", EVERYTHING)
def test_help_version_man_page_and_completion(program):
    words = program.split()
    assert run(*words, "--version").stdout == f"{words[0]} {VERSION}\n"

    text = run(*words, "--help").stdout
    options, examples = text.split("\nOptions:\n")[1].split("\nExamples:\n")
    known = re.findall(OPTION, " ".join(line.strip().split("  ")[0]
                                        for line in options.splitlines()))
    assert text.startswith(f"Usage: {program} ") and len(set(known)) == len(known)
    calls = re.findall(rf"{program} [^|\n]*", examples)
    assert calls
    if program != "fwtrace":
        assert set(re.findall(OPTION, " ".join(calls))) <= set(known)

    page = run("awk", "-v", f"name={'-'.join(words)}", "-v", "version=1", "-v", "docs=/doc", "-f",
               ROOT / "util/install/man_page.awk", input=text).stdout
    shown = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n", input=page)
    assert not shown.stderr
    for line in (options + examples).splitlines():
        assert " ".join(line.split()) in " ".join(shown.stdout.split())

    assert complete(f"{program} -") == [name for name in known if name.startswith("--")]


def test_every_command_is_in_one_group_and_is_completed():
    groups = re.findall(r"^Commands .*:\n((?:  .*\n)+)", run("fwtrace", "--help").stdout, re.M)
    listed = [line.split()[0] for group in groups for line in group.splitlines()]
    assert len(groups) > 1 and sorted(listed) == COMMANDS
    assert complete("fwtrace ") == listed


def test_help_as_a_command():
    assert run("fwtrace", "help", "report").stdout == run("fwtrace", "report", "--help").stdout
    assert "unknown command 'nothing'" in run("fwtrace", "help", "nothing", status=2).stderr


@pytest.mark.parametrize("line, offered", [
    ("fwtrace help rec", ["record"]),
    ("fwtrace record --unt", ["--until-dump", "--until"]),
    ("fwtrace report --use ", ["records", "trace", "samples", "exceptions"]),
    ("fwtrace report --use =", ["records", "trace", "samples", "exceptions"]),
    ("fwtrace report --use = t", ["trace"]),
    ("fwtrace report --json --cs", ["--csv"]),
    ("fwtrace report -e ", []),
    ("fwtrace report ", []),
    ("fwtrace nothing --", []),
])
def test_completion(line, offered):
    assert complete(line) == offered
