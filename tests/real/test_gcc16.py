"""GCC 16, from conda-forge, reads version 3 of its AutoFDO format."""
import re
import shutil

import pytest

from support.firmware import run_app
from support.lines import SUBJECT, SUBJECT_CALLS, view
from support.project import run


@pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba")
def test_the_counts_reach_the_right_blocks(tmp_path):
    run("micromamba", "create", "-y", "-q", "-p", tmp_path / "gcc", "--override-channels",
        "-c", "conda-forge", "gcc=16", timeout=900)
    firmware = run_app(tmp_path / "firmware", "profiled", "zynqmp", OPT="-O2", CONFIG_TRACE_ETM="y",
                       CONFIG_TRACE_ETM_BUFFER_SIZE="0x1000000")
    command = (tmp_path / "gcc/bin/gcc", "-O2", "-fauto-profile=profile.afdo", "-fdump-ipa-afdo",
               "-c", SUBJECT)

    view("autofdo", firmware, "-o", tmp_path / "profile.afdo")
    assert "does not match 3" in run(*command, cwd=tmp_path, status=1).stderr

    view("autofdo", firmware, "--gcov-version", "3", "-o", tmp_path / "profile.afdo")
    assert not run(*command, cwd=tmp_path).stderr
    dump = next(tmp_path.glob("subject.c.*.afdo")).read_text()
    blocks = re.findall(r"<bb \d+> \[count: (\d+)\]:\n(.*?)\n\n", dump, re.DOTALL)
    counts = {name: int(count) for count, body in blocks
              for name in re.findall(r"^  ([a-z]+) \(\);", body, re.MULTILINE)}
    # GCC 16 multiplies all counts by one factor. It guesses for the block that never ran, and for
    # the loop on one line.
    for name in "rest", "tenth":
        assert round(counts[name] * SUBJECT_CALLS["quarter"] / counts["quarter"]) == (
            SUBJECT_CALLS[name])
