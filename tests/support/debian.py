"""Other people's firmware, from Debian's source packages, for `make test-real`."""
import pytest

from support.project import ROOT, run

CACHE = ROOT / "build" / "sources"
UNAVAILABLE = 69


def debian_source(package, suite=None):
    """The package's unpacked tree, which is cached: copy it before changing it.

    Skips the test if the package cannot be had.
    """
    result = run(ROOT / "util/setup/debian-source.sh", CACHE, package, *filter(None, [suite]),
                 status=None, timeout=900)
    if result.returncode == UNAVAILABLE:
        pytest.skip(result.stderr.strip())
    assert result.returncode == 0, result.stderr
    return CACHE / result.stdout.strip()


def contents(tree):
    return {path: path.read_bytes() for path in tree.rglob("*") if path.is_file()}
