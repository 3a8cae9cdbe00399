import re

from support.calls import trace_on_host
from support.lines import SUBJECT, SUBJECT_CALLS, line_of, read_lcov, view
from support.project import run

MAIN = SUBJECT.with_name("main.c")


def genhtml(directory, tracefile):
    (directory / "coverage.info").write_text(tracefile)
    read_lcov(tracefile)
    result = run("genhtml", "--branch-coverage", "-o", "html", "coverage.info", cwd=directory)
    assert not result.stderr
    return result.stdout


def test_genhtml_finds_the_same_totals(profiled, tmp_path):
    result = view("coverage", profiled)
    totals = re.findall(r"\d+ of \d+ (?:lines|functions|branches)",
                        genhtml(tmp_path, result.stdout))
    assert len(totals) == 3 and all(total in result.stderr for total in totals)
    assert "gaps" not in result.stderr
    page = next(tmp_path.glob("html/**/profiled/main.c.gcov.html")).read_text()
    assert re.search(r'lineNoCov">\s+0 : +state = 4;', page)


def test_functions(profiled):
    files = read_lcov(view("coverage", profiled, "--source", "profiled").stdout)
    assert set(files) == {str(MAIN), str(SUBJECT)}
    for name, calls in SUBJECT_CALLS.items():
        assert files[str(MAIN)].functions[name] == 2 * calls
    assert files[str(SUBJECT)].functions == {"inlined": 800, "subject": 2, "clang_subject": 2,
                                             "unrolled": 1}


def test_hiding_a_function(profiled):
    main = read_lcov(view("coverage", profiled, "--hide", "never").stdout)[str(MAIN)]
    assert "never" not in main.functions and 0 not in main.lines.values()


def test_summary(profiled):
    text = view("coverage", profiled, "--summary", "--source", "profiled").stdout
    missed = line_of("state = 4", MAIN)
    assert re.search(rf"8/9 +88% .*main\.c\n +never called: never\n"
                     rf" +lines not reached: {missed - 2}-{missed + 1}\n", text)
    assert re.search(rf"went one way only: .*\b{line_of('== 5000')}\b", text)


def test_sources_that_are_not_here(profiled, tmp_path):
    away = "--remap", f"{SUBJECT.parent}={tmp_path}"
    assert str(tmp_path) not in view("coverage", profiled, *away).stdout
    assert str(tmp_path) in view("coverage", profiled, *away, "--keep-missing").stdout
    assert str(tmp_path) in view("coverage", profiled, *away, "--source", "profiled").stdout


def test_function_records_speak_only_of_instrumented_functions(recorded, tmp_path):
    result = view("coverage", recorded)
    files = read_lcov(result.stdout)
    assert set(files) == {str(MAIN), str(SUBJECT)}
    assert SUBJECT_CALLS.items() <= files[str(MAIN)].functions.items()
    assert "(10 of 11 functions)" in genhtml(tmp_path, result.stdout)
    assert "CONFIG_TRACE_ETM=y" in result.stderr


def test_cpp_names_stay_apart(tmp_path):
    elf, log = trace_on_host(tmp_path, """
        namespace n { void alone() {} }
        void twin(int) {}
        void twin(char) {}
        template <int A, int B> void pair() {}
        int main() { n::alone(); twin(1); pair<1, 2>(); }
        """, compiler="g++", suffix=".cc")
    tracefile = run("fwtrace", "coverage", "-e", elf, log).stdout
    assert read_lcov(tracefile)[str(tmp_path / "program.cc")].functions.items() >= {
        "n::alone": 1, "_Z4twini": 1, "_Z4twinc": 0, "main": 1}.items()
    assert "(4 of 5 functions)" in genhtml(tmp_path, tracefile)
    callgrind = run("fwtrace", "callgrind", "-e", elf, log).stdout
    assert " n::alone\n" in callgrind
