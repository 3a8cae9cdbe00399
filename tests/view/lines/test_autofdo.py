"""The compilers' own dumps show the profile's counts in the right blocks."""
import json
import re
import struct
from collections import Counter

import pytest

from support.hardware_trace import run_script, work_image
from support.lines import SUBJECT, SUBJECT_CALLS, annotated, line_of, view
from support.project import run
from support.stb_image import RAW_OPTIONS, full_trace, strobed_trace


def test_gcc(profiled, tmp_path):
    view("autofdo", profiled, "-o", tmp_path / "profile.afdo")
    result = run("aarch64-linux-gnu-gcc", "-O2", "-fauto-profile=profile.afdo", "-fdump-ipa-afdo",
                 "-c", SUBJECT, cwd=tmp_path)
    assert not result.stderr
    dump = next(tmp_path.glob("subject.c.*.afdo")).read_text()
    blocks = re.findall(r"<bb \d+> \[count: (\d+)\]:\n(.*?)\n\n", dump, re.DOTALL)
    counts = {name: int(count) for count, body in blocks
              for name in re.findall(r"^  ([a-z]+) \(\);", body, re.MULTILINE)}
    assert counts == SUBJECT_CALLS
    assert blocks[0][0] == "2"


def test_gcc_file_has_discriminators_with_the_highest_count_last(profiled):
    data = view("autofdo", profiled, text=False).stdout
    assert data[:8] == b"adcg\2\0\0\0" and b"\x08\0\0\0subject\0" in data
    offset = line_of("repeated(") - line_of("int subject(")
    assert re.search(re.escape(struct.pack("<HHIQ", 0, offset, 0, 400)) + b"[^\0]\0" +
                     re.escape(struct.pack("<HIQ", offset, 0, 1200)), data)


def test_version_3_begins_with_a_summary(profiled):
    """tests/real/test_gcc16.py gives it to the compiler."""
    data = view("autofdo", profiled, "--gcov-version", "3", text=False).stdout
    assert data[:16] == b"adcg\3\0\0\0\0\0\0\0\0\0\0\xa8"
    total, highest, _, lines, _, rows = struct.unpack_from("<6Q", data, 16)
    shares, lowest, taken = zip(*struct.iter_unpack("<IQQ", data[64:64 + 20 * rows]))
    assert rows == 16 and shares[-1] == 999999 and lowest[0] == highest >= 1200
    assert list(lowest) == sorted(lowest, reverse=True) and lowest[-1] == 1
    assert taken[-1] <= lines < total
    assert b"\x08\0\0\0subject\0\xff\xff\xff\xff" in data
    view("autofdo", profiled, "--gcov-version", "4", status=2)
    view("autofdo", profiled, "--gcov-version", "3", "--format", "llvm", status=2)


def test_clang(profiled, tmp_path):
    view("autofdo", profiled, "--format", "llvm", "-o", tmp_path / "profile")
    result = run("clang", "--target=aarch64-none-elf", "-O2", "-fdebug-info-for-profiling",
                 "-Dsubject=clang_subject", "-fprofile-sample-use=profile", "-fno-unroll-loops",
                 "-Rpass-analysis=sample-profile", "-S", "-emit-llvm", "-o-", SUBJECT, cwd=tmp_path)
    assert "warning" not in result.stderr
    weights = dict(re.findall(r'^(!\d+) = !\{!"branch_weights", i32 (\d+)\}', result.stdout,
                              re.MULTILINE))
    calls = re.findall(r"call void @(\w+)\(\).*?(?:!prof (!\d+))?$", result.stdout, re.MULTILINE)
    assert {name: int(weights.get(node, 0)) for name, node in calls} == SUBJECT_CALLS
    # The targets of the indirect call, and the blocks of the loop that is on one line.
    assert re.search(r'"VP", i32 0, i64 400, i64 -?\d+, i64 350, i64 -?\d+, i64 50\}',
                     result.stdout)
    offset = line_of("repeated(") - line_of("int subject(")
    assert f"Applied 400 samples from profile (offset: {offset})" in result.stderr
    assert re.search(rf"Applied 1200 samples from profile \(offset: {offset}\.\d\)", result.stderr)


def test_a_loop_that_clang_unrolled_counts_every_pass(profiled):
    body = line_of("*out = round")
    assert annotated(profiled, SUBJECT)[body]["count"] == 50
    profile = view("autofdo", profiled, "--format", "llvm").stdout
    assert f" {body - line_of('void unrolled')}: 200" in body_of(profile, "unrolled")


def body_of(profile, function):
    body = re.search(rf"^{function}:\d+:(\d+\n(?: .*\n)*)", profile, re.MULTILINE)[1]
    # create_llvm_prof omits counts of 0, and gives code with no line a negative offset.
    return [line for line in body.splitlines() if re.match(r"\d| +(?!655)[\d.]+: [1-9]", line)]


def mended(profile):
    """create_llvm_prof prints stray bytes, at times a newline, for an inlined function's name."""
    site = line_of("inlined(round") - line_of("int subject(")
    return re.sub(rf"(^clang_subject:.*?^ {site}: ).*?(:\d+\n  )", r"\1inlined\2", profile,
                  flags=re.MULTILINE | re.DOTALL)


def test_text_gives_the_autofdo_tools_the_same_profile(profiled, tmp_path):
    view("autofdo", profiled, "--format", "text", "-o", tmp_path / "ranges")
    inputs = f"--binary={profiled.elf}", "--profile=ranges", "--profiler=text"
    run("create_llvm_prof", *inputs, "--format=text", "--out=theirs", cwd=tmp_path)
    ours = body_of(view("autofdo", profiled, "--format", "llvm").stdout, "clang_subject")
    assert body_of(mended((tmp_path / "theirs").read_text(errors="replace")),
                   "clang_subject") == ours
    assert ours[0] == "2" and len(ours) > 10

    run("create_gcov", *inputs, "--gcov=theirs.afdo", cwd=tmp_path)
    dump = run("dump_gcov", "theirs.afdo", cwd=tmp_path).stdout
    assert re.search(r"^subject total:\d+ head:2$", dump, re.MULTILINE)


def test_nothing_is_joined_between_windows_or_across_interrupts(tmp_path_factory, tmp_path):
    elf = work_image(tmp_path_factory, "zynqmp")
    result = run_script(tmp_path, elf, "zynqmp", [
        "trace_running 0", "trace_config select autofdo", "trace_config set window 60",
        "trace_config set period 2", "tick 200000", "trace 150", "tick 0"], listing="all")
    steps = result.stretches[-1]
    really = Counter((a.address, b.address) for a, b in zip(steps, steps[1:])
                     if a.traced and b.traced)
    base = int(re.search(r"LOAD +\w+ (\w+)", run("readelf", "-lW", elf).stdout)[1], 16)
    output = view("autofdo", result, "--format", "text")

    ran = Counter()
    for first, last, count in re.findall(r"^(\w+)-(\w+):(\d+)$", output.stdout, re.MULTILINE):
        for address in range(int(first, 16), int(last, 16) + 4, 4):
            ran[base + address] += int(count)
    assert ran == Counter(steps.traced)

    listed = re.findall(r"^(\w+)->(\w+):(\d+)$", output.stdout, re.MULTILINE)
    branches = Counter({(base + int(start, 16), base + int(end, 16)): int(count)
                        for start, end, count in listed})
    jumps = sum(count for (start, end), count in really.items() if end != start + 4)
    assert not branches - really
    assert branches.total() > 0.9 * jumps
    assert "too few samples" in output.stderr
    assert "gaps or pauses" in view("coverage", result).stderr
    for command in "report", "graph", "flame", "callgrind", "annotate":
        assert "cut the call stacks" in view(command, result).stderr
    assert "cut the call stacks" in view("diff", result, result.log).stderr


def test_whole_stacks_get_no_note(profiled):
    assert "cut the call stacks" not in view("report", profiled).stderr


def shares(*arguments):
    rows = json.loads(run("fwtrace", "report", "--json", *arguments).stdout)
    total = sum(row["self"] for row in rows)
    return Counter({row["function"]: 100 * row["self"] / total for row in rows})


@pytest.mark.long
def test_preset_4_finds_the_shares_of_the_full_trace(tmp_path):
    elf, buffer = full_trace(tmp_path / "full")
    strobed = strobed_trace(tmp_path / "strobed")
    notes = view("autofdo", strobed, "-o", tmp_path / "stb.afdo").stderr
    size = re.search(r"(\d+) instructions in (\d+) windows", notes)
    instructions, windows = int(size[1]), int(size[2])
    totals = json.loads((strobed.directory / "totals.json").read_text())
    assert windows >= 500 and "too few" not in notes
    assert instructions == totals["traced_instructions"] and "dump=3 " in strobed.console

    for options in [], ["--no-inline"]:
        full = shares("-e", elf, *RAW_OPTIONS, *options, buffer)
        sampled = shares("-e", strobed.elf, *options, strobed.log)
        errors = {name: abs(sampled[name] - share) for name, share in full.most_common(10)}
        print(f"{windows} windows: the worst of the ten is {max(errors.values()):.2f} points off")
        assert max(errors.values()) < 2, errors
