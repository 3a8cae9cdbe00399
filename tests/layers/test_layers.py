"""The check of includes that `make lint` runs."""
import sys

import pytest

from support.project import ROOT, run


def check(tmp_path, source, include, header):
    for path, text in (header, ""), (source, f"#pragma once\n#include {include}\n"):
        (tmp_path / "host" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "host" / path).write_text(text)
    return run(sys.executable, ROOT / "tests/layers/check_includes.py", "host", cwd=tmp_path,
               status=None)


@pytest.mark.parametrize("source, header, allowed", [
    ("base/a.c", "image/b.h", False),
    ("image/a.c", "isa/b.h", False),
    ("model/a.h", "isa/b.h", True),
    ("model/a.h", "capture/log/b.h", False),
    ("model/a.h", "decode/flow/b.h", False),
    ("capture/a.c", "decode/coresight/source.h", True),
    ("capture/a.c", "decode/coresight/decoder.h", False),
    ("capture/a.c", "model/b.h", False),
    ("decode/coresight/source.h", "model/b.h", False),
    ("decode/records/a.c", "capture/log/b.h", True),
    ("decode/records/a.c", "analysis/b.h", False),
    ("analysis/filter/a.c", "decode/records/b.h", False),
    ("analysis/filter/a.c", "view/b.h", False),
    ("view/a.c", "analysis/profile/b.h", True),
    ("view/a.c", "decode/coresight/b.h", False),
    ("view/a.c", "view/listing/b.h", False),
    ("view/listing/a.c", "decode/coresight/b.h", True),
    ("view/listing/a.c", "pipeline/b.h", False),
    ("pipeline/a.c", "view/listing/b.h", True),
])
def test_rules(tmp_path, source, header, allowed):
    result = check(tmp_path, source, f'"{header}"', header)
    assert result.returncode == (0 if allowed else 1)
    assert allowed or f"host/{source}:2: " in result.stderr and header in result.stderr


@pytest.mark.parametrize("include, header", [
    ("<view/b.h>", "view/b.h"), ('"../view/b.h"', "view/b.h"),
    ('"common/cli.h"', "../util/common/cli.h")])
def test_other_spellings(tmp_path, include, header):
    assert "model/ may not include" in check(tmp_path, "model/a.c", include, header).stderr


def test_folder_outside_the_layers(tmp_path):
    assert "none of the layers" in check(tmp_path, "misc/a.c", '"base/b.h"', "base/b.h").stderr
