"""Boot stages in the views: two images that have the same functions at the same addresses."""
import json
import shutil

import pytest

from support.calls import Stage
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
