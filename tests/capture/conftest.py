import pytest

from support.captures import A64_BASE, A64_PROGRAM, assemble


@pytest.fixture(scope="session")
def a64_elf(tmp_path_factory):
    return assemble(tmp_path_factory.mktemp("a64"), A64_PROGRAM, A64_BASE)
