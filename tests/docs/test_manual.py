"""The commands that the README and the task pages show work as typed, and links lead somewhere."""
import os
import re
import shutil

import pytest

from support.calls import report_rows
from support.project import BUILD, ROOT, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
COMMAND = re.compile(
    r"^    (?:\$ )?((?:make|cp|fwtrace|genprof|gprof|log2dress|genhtml) (?:.*\\\n)*.*)",
    re.MULTILINE)


def commands_of(page):
    """Without `make test`, which is what runs this, and the messages that start like commands."""
    return [command for command in COMMAND.findall(page.read_text())
            if command != "make test" and not re.match(r"fwtrace \w+:", command)]


def run_in_checkout(directory, commands):
    """In a stand-in for the checkout, so that what they write lands in a scratch place."""
    for name in "Makefile Kconfig boards docs examples firmware host linker tests util".split():
        (directory / name).symlink_to(ROOT / name)
    (directory / "build").symlink_to(ROOT / "build")
    environment = {**os.environ, "BUILD": os.path.relpath(BUILD, ROOT), "NO_INSTALL": "1"}
    for command in commands:
        if "gprof2dot" not in command or shutil.which("gprof2dot"):
            run("bash", "-eo", "pipefail", "-c", command, cwd=directory, env=environment)


@pytest.mark.parametrize("page", [
    pytest.param(page, id=page.stem,
                 marks=[pytest.mark.long] if page.stem in ("autofdo", "cpu-usage") else [])
    for page in PAGES[:1] + sorted(ROOT.glob("docs/tasks/*.md")) if commands_of(page)])
def test_commands(page, tmp_path):
    commands = [re.sub("make demo$", "make demo DEMO_DIR=demo", command)
                for command in commands_of(page)]
    # The crash app's run fails, as it is meant to.
    run_in_checkout(tmp_path, [f"! {command}" if "APP=crash" in command else command
                               for command in commands])
    for written in re.findall(r"-o (\S+)", " ".join(commands)):
        assert written == "output.png" or (tmp_path / written).stat().st_size
    if page.stem == "README":
        for name in "serial.log", "dressed.log", "gmon.out", "output.png", "report.html":
            assert (tmp_path / "demo" / name).stat().st_size
    if page.stem == "cpu-usage":
        assert "stbi__idct_block" in (tmp_path / "flame.svg").read_text()


def test_the_hardware_trace_demo(tmp_path):
    run_in_checkout(tmp_path, ["make demo-etm DEMO_ETM_DIR=etm >shown.txt"])
    assert (tmp_path / "etm/graph.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "etm/report.html").stat().st_size
    assert " main+" in (tmp_path / "shown.txt").read_text()
    # GCC splits announce() and inlines the second part again, which looks like recursion.
    rows = report_rows("-e", tmp_path / "etm/firmware.elf", tmp_path / "etm/serial.log")
    assert rows["announce"]["calls"] == 6


def test_links_lead_somewhere_and_every_page_has_one():
    targets = {(page.parent / link).resolve() for page in PAGES
               for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())}
    assert [target for target in targets if not target.exists()] == []
    assert [page for page in PAGES[1:] if page not in targets] == []


def test_every_command_is_in_the_readme():
    commands = re.findall(r"^  (\w+)  +[A-Z]", run("fwtrace", "--help").stdout, re.MULTILINE)
    assert len(commands) > 10
    assert [name for name in commands if f"[{name}](" not in PAGES[0].read_text()] == []
