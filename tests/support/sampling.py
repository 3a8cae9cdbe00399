"""Compares a profile made of samples with the virtual board's list of executed instructions."""
from bisect import bisect_right
from collections import Counter

from support.calls import report_rows
from support.project import run


def shares(counts):
    """Percentages by function. Clones such as f.part.0 count as f."""
    total, merged = sum(counts.values()), Counter()
    for name, count in counts.items():
        merged[name.split(".")[0]] += 100 * count / total
    return merged


def executed_shares(elf, executed):
    """By the symbols that binutils finds, so inlined code belongs to its host."""
    rows = (line.split() for line in run("arm-none-eabi-nm", "-n", elf).stdout.splitlines())
    starts, names = zip(*((int(row[0], 16), row[2]) for row in rows if row[1] in "tTW"))
    with open(executed, "rb") as file:
        addresses = Counter(line.partition(b" ")[0] for line in file)
    counts = Counter()
    for address, count in addresses.items():
        if address != b"#":
            counts[names[bisect_right(starts, int(address, 16)) - 1]] += count
    return shares(counts)


def sampled_counts(elf, *capture):
    rows = report_rows("-e", elf, "--use", "samples", "--no-inline", *capture)
    return {name: row["self"] for name, row in rows.items()}


def largest_error(sampled, executed, top=10):
    """In percentage points, among the functions that executed most. `sampled` has counts."""
    found = shares(sampled)
    return max(abs(found[name] - share) for name, share in executed.most_common(top))
