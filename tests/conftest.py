"""Runs the cmocka programs as tests, and prints the closing count."""
import subprocess

import pytest

from support.project import BUILD, ROOT, SHARED


class UnitTestProgram(pytest.Item):
    def runtest(self):
        program = BUILD / self.path.relative_to(ROOT).with_suffix("")
        result = subprocess.run([program], cwd=ROOT, capture_output=True, text=True,
                                errors="replace", timeout=300)
        if result.returncode:
            pytest.fail(result.stdout + result.stderr, pytrace=False)

    def reportinfo(self):
        return self.path, 0, self.name


class UnitTestSource(pytest.File):
    def collect(self):
        yield UnitTestProgram.from_parent(self, name=self.path.stem)


def pytest_ignore_collect(collection_path, config):
    """tests/real is slow and downloads, so it runs only when named, as `make test-real` does."""
    real = ROOT / "tests" / "real"
    named = any((config.invocation_params.dir / argument).resolve().is_relative_to(real)
                for argument in config.args)
    return True if collection_path.is_relative_to(real) and not named else None


def pytest_collect_file(file_path, parent):
    if file_path.name.endswith("_test.c"):
        return UnitTestSource.from_parent(parent, path=file_path)
    return None


@pytest.fixture(scope="session")
def corpus():
    """The folder of real captures. A test that takes it is skipped where it is absent."""
    if not (SHARED / "corpus").is_dir():
        pytest.skip("the reference corpus is not beside this checkout")
    return SHARED / "corpus"


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return

    def count(*outcomes):
        return sum(len(reporter.stats.get(outcome, [])) for outcome in outcomes)

    skipped = f", {count('skipped')} skipped" if count("skipped") else ""
    print(f"{count('passed')} passed, {count('failed', 'error')} failed{skipped}")
