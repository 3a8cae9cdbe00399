"""Boot stages in the views: two images that have the same functions at the same addresses."""
import json
import shutil

import pytest

from support.calls import Stage, record
from support.project import run


class Boot:
    """The loader calls work() once and the kernel three times, in each of two boots."""

    def __init__(self, directory):
        self.loader = Stage(directory, "loader", "11" * 20, function="work")
        self.kernel = Stage(directory, "kernel", "22" * 20, function="work")
        self.images = "-e", self.kernel.elf, "-e", self.loader.elf
        self.log = directory / "boot.log"
        self.log.write_text(2 * (self.loader.notice() + self.loader.call() + self.kernel.notice()
                                 + 3 * self.kernel.call()))

    def text(self, *arguments):
        return run("fwtrace", *arguments, *self.images, self.log).stdout

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))


@pytest.fixture(scope="module")
def boot(tmp_path_factory):
    return Boot(tmp_path_factory.mktemp("boot"))


def names(*arguments):
    return [row["stage"] for row in
            json.loads(run("fwtrace", "report", "--by", "stage", "--json", *arguments).stdout)]


def test_the_breakdown_is_in_order_and_adds_up_boots(boot):
    assert boot.text("report", "--by", "stage", "--csv").split() == [
        "stage,runs,calls", "loader,2,2", "kernel,2,6"]
    assert names("--sort", "calls", "--top", "1", *boot.images, boot.log) == ["kernel"]


def test_names_without_an_elf(boot, tmp_path):
    assert names(boot.log) == ["11111111", "22222222"]
    log = tmp_path / "log"
    log.write_text(2 * "".join(f"~fwtrace 1 start hook=0x0000{hook} ptr=4\n" + boot.loader.call()
                               for hook in (9001, 9101)))
    assert names(log) == ["#1", "#2"]


def test_elfs_with_one_file_name(boot, tmp_path):
    images = []
    for stage, directory in (boot.loader, "a/out"), (boot.kernel, "b/out"):
        (tmp_path / directory).mkdir(parents=True)
        images += "-e", shutil.copy(stage.elf, tmp_path / directory / "fw.elf")
    assert names(*images, boot.log) == ["a/out/fw", "b/out/fw"]


def test_report_tells_equal_names_apart(boot):
    assert {row["stage"]: row["calls"] for row in boot.json("report")
            if row["function"] == "work"} == {"loader": 2, "kernel": 6}
    assert "  kernel  work\n" in boot.text("report")
    heading, first, *_ = boot.text("report", "--csv").splitlines()
    assert heading.endswith(",stage") and first.startswith("work,6,") and first.endswith(",kernel")


def test_the_filter(boot):
    for pattern in "load*", "loader.elf":
        assert [(row["stage"], row["calls"]) for row in boot.json("report", "--stage", pattern)
                if row["calls"]] == [("loader", 2)]
    assert "matches --stage 'other'" in run("fwtrace", "report", "--stage", "other", *boot.images,
                                            boot.log, status=1).stderr


def test_info_and_graph(boot):
    assert [image["stage"] for image in boot.json("info")["images"]] == ["loader", "kernel"]
    assert boot.json("info", "--stage", "kernel")["calls"] == 6
    assert {edge["callee_stage"]: edge["calls"] for edge in boot.json("graph")} == {
        "loader": 2, "kernel": 6}
    assert r'"[kernel]\nwork' in boot.text("graph")


def test_tree_and_flame(boot):
    assert [row["stage"] for row in boot.json("tree") if row["kind"] == "stage"] == [
        "loader", "kernel"] * 2
    assert boot.text("flame", "--folded").splitlines() == [
        "[stage loader];_start;work 2", "[stage kernel];_start;work 6"]
    assert boot.text("flame", "--folded", "--stage", "loader") == "[stage loader];_start;work 2\n"


def test_diff_pairs_within_a_stage(boot, tmp_path):
    new = tmp_path / "new.log"
    new.write_text(boot.log.read_text() + boot.kernel.call())
    rows = json.loads(run("fwtrace", "diff", "--json", *boot.images, boot.log, new).stdout)
    assert {row["stage"]: (row["old"]["calls"], row["new"]["calls"]) for row in rows
            if row["function"] == "work"} == {"loader": (2, 2), "kernel": (6, 7)}


def test_callgrind_and_log2dress(boot):
    assert "work [loader " in boot.text("callgrind") and "work [kernel " in boot.text("callgrind")
    assert "work [kernel " not in boot.text("callgrind", "--stage", "loader")
    assert "\n== stage kernel, after loader\n" in run("log2dress", *boot.images, boot.log).stdout


@pytest.mark.parametrize("view", [["report"], ["info"], ["tree"], ["graph"], ["flame", "--folded"]])
def test_one_stage_that_boots_twice_is_not_named(boot, tmp_path, view):
    log = tmp_path / "log"
    log.write_text(2 * (boot.loader.notice() + boot.loader.call()))
    assert "stage" not in run("fwtrace", *view, "-e", "loader.elf", "-", input=log.read_text(),
                              cwd=boot.log.parent).stdout


def test_a_large_picture_keeps_the_heaviest_functions_and_their_paths(tmp_path):
    """Function n calls 2n and 2n + 1, and the last is called most."""
    (tmp_path / "sym").write_text("".join(f"{n << 8:08x} 00000100 T f{n}\n" for n in range(1, 128)))
    (tmp_path / "log").write_text("".join(record(n << 8, (n // 2 << 8) + 8)
                                          for n in [*range(2, 128), 127]))

    def draw(name, *options):
        done = run("fwtrace", "graph", "--symbols", "sym", "-o", name, *options, "log",
                   cwd=tmp_path)
        return (tmp_path / name).read_text(), done.stderr

    picture, note = draw("a.svg")
    assert picture.count('class="node"') == 60 and "60 of 127" in note and "--whole" in note
    assert all(f">f{n}<" in picture for n in (127, 63, 31, 15, 7, 3, 1))
    assert draw("a.svg", "--whole")[0].count('class="node"') == 127
    assert draw("a.dot")[0].count(" -> ") == 126
