"""Fails if a file under host/ includes a layer that it may not: docs/architecture.md has the table.

Usage: check_includes.py HOST_FOLDER
"""
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

MODEL = ("base/", "image/", "isa/", "model/")
DECODE = (*MODEL, "capture/", "decode/")
VIEW = (*MODEL, "analysis/", "view/")
TRACE_SOURCE = "decode/coresight/source.h"
LISTING = "view/listing/"

# What may be included from each place. The longest prefix of a path decides.
ALLOWED = {
    "base/": ("base/",),
    "image/": ("base/", "image/"),
    "isa/": ("base/", "isa/"),
    "model/": MODEL,
    "capture/": ("base/", "image/", "capture/", TRACE_SOURCE),
    # Whatever this header included would reach capture/ too.
    TRACE_SOURCE: ("base/",),
    "decode/": DECODE,
    "analysis/": (*MODEL, "analysis/"),
    "view/": VIEW,
    LISTING: (*VIEW, *DECODE, LISTING),
    "pipeline/": (*VIEW, *DECODE, LISTING, "pipeline/"),
}


def layer_of(path: str) -> str | None:
    return max((layer for layer in ALLOWED if path.startswith(layer)), key=len, default=None)


def may_include(layer: str, header: str) -> bool:
    allowed = ALLOWED[layer]
    # The listings see packets, so no other view may see the listings.
    return header.startswith(allowed) and (not header.startswith(LISTING) or LISTING in allowed)


def includes(host: Path, source: Path) -> Iterator[tuple[int, str]]:
    """The line and the path from host/ of each header of ours, however it is spelt."""
    for number, line in enumerate(source.read_text().splitlines(), 1):
        if match := re.match(r'\s*#\s*include\s*["<]([^">]+)', line):
            for folder in source.parent, host, host.parent / "util":
                if (folder / match[1]).is_file():
                    yield number, os.path.relpath(folder / match[1], host)
                    break


def violations(host: Path) -> Iterator[str]:
    for source in sorted(host.rglob("*.[ch]")):
        layer = layer_of(str(source.relative_to(host)))
        if not layer:
            yield f"{source}: is in none of the layers"
            continue
        for number, header in includes(host, source):
            if not may_include(layer, header):
                yield f"{source}:{number}: {layer} may not include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
