"""Run `ce` on awkward requests, imports and replies at one and ten times a size, under caps."""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from awkward_inputs import KINDS, LIMITS, Json, encode, request
from awkward_readers import IMPORTS, REFUSED, REPLIES, STORED, after_a_start
from measure import MAX_BYTES, MAX_SECONDS, TARGETS, Usage, heading, row, run

Files = Sequence[Json | str | bytes]

SIZES = (10_000, 100_000)
# Linear is 10. The rest allows for processor caches and page faults.
MAX_RATIO = 25
# A busy machine can pass that ratio by chance, but seldom twice.
ATTEMPTS = 2
# A shorter time counts as this one, since it is mostly noise.
MIN_SECONDS = 0.015
# What no rewriting can mend: a prompt whose fixed parts pass the window, or too many tools.
UNMENDABLE = re.compile("what cannot be cut|too many tools")


def best(command: list[str | Path]) -> Usage:
    """The faster of two runs, unless the first is long enough for noise not to matter."""
    first = run(command)
    return first if first.seconds > 2 else min(first, run(command), key=lambda each: each.seconds)


def ratio(small: Usage, large: Usage, start: float) -> float:
    return max(large.seconds - start, MIN_SECONDS) / max(small.seconds - start, MIN_SECONDS)


def show_ratio(small: Usage, large: Usage, start: float) -> str:
    if large.seconds - start < MIN_SECONDS:
        return "-"
    return f"{'≥' if small.seconds - start < MIN_SECONDS else ''}{ratio(small, large, start):.1f}"


def fault(kind: str, small: Usage, large: Usage, start: float) -> str | None:
    limit = (LIMITS | REFUSED).get(kind)
    for usage in (small, large):
        if usage.seconds > MAX_SECONDS * 0.95:
            return "out of time"
        if usage.status not in (0, 1):
            return f"crashed with status {usage.status}"
        names_limit = limit is not None and limit in usage.message
        if usage.status and not names_limit and not UNMENDABLE.search(usage.message):
            return "wrongly refused"
    if limit and not large.status:
        return f"not refused at {limit}"
    if small.status == large.status and ratio(small, large, start) > MAX_RATIO:
        return "super-linear"
    if small.status == large.status and large.peak_mb > small.peak_mb * MAX_RATIO:
        return "super-linear in memory"
    return None


@dataclass(frozen=True)
class Suite:
    """Inputs, and the commands that each is given to."""

    title: str
    # Each gives the files for a size. The commands name them `0`, `1` and so on.
    kinds: Mapping[str, Callable[[int], Files]]
    commands: dict[str, list[str]]
    smallest: Files


def alone(kinds: Mapping[str, Callable[[int], Json | str]]) -> dict[str, Callable[[int], Files]]:
    def one_file(make: Callable[[int], Json | str]) -> Callable[[int], Files]:
        return lambda n: [make(n)]

    return {kind: one_file(make) for kind, make in kinds.items()}


def suites(target: str) -> list[Suite]:
    to = ["build", "0", "--to", target]
    builds = {"plain": to[:2], target: to, "budget": [*to[:2], "--context-window=128000"]}
    reply = ["reply", "--ticket", "0", "1"]
    reads = {"reply": reply, "events": [*reply, "--events"]}
    return [
        Suite("Requests", alone(KINDS | STORED), builds, [request()]),
        Suite("Imports", alone(IMPORTS), {"import": ["import", "0"], target: to}, [request()]),
        Suite("Replies", REPLIES, reads, after_a_start("")),
    ]


def measure(ce: str, suite: Suite, kinds: list[str], folder: Path) -> tuple[list[str], list[str]]:
    """Prints the suite's table, and gives its refusals and its faults."""

    def run_all(files: Files) -> list[Usage]:
        for place, file in enumerate(files):
            (folder / str(place)).write_bytes(file if isinstance(file, bytes) else encode(file))
        return [
            best([ce, *(folder / word if word.isdigit() else word for word in command)])
            for command in suite.commands.values()
        ]

    refusals, faults = [], []
    # Ratios leave out start-up, which under a budget includes loading the tokenizer.
    trials = [run_all(suite.smallest) for _ in range(3)]
    starts = [min(usage.seconds for usage in each) for each in zip(*trials, strict=True)]
    caps = f"capped at {MAX_SECONDS} s and {MAX_BYTES >> 30} GiB"
    columns = [cell for path in suite.commands for cell in (f"{path} ms", "Ratio", "Peak MB")]
    heading(f"{suite.title} at ten times the size, {caps}", "Input", "MB", *columns)
    for kind in kinds:
        for _ in range(ATTEMPTS):
            results = [run_all(suite.kinds[kind](size)) for size in SIZES]
            if max(map(ratio, *results, starts)) <= MAX_RATIO:
                break
        cells = [f"{sum(file.stat().st_size for file in folder.iterdir()) / 1e6:.1f}"]
        for path, small, large, start in zip(suite.commands, *results, starts, strict=True):
            cells += [f"{large.seconds * 1000:.0f}{'*' if large.status else ''}"]
            cells += [show_ratio(small, large, start), f"{large.peak_mb:.0f}"]
            if refused := next((usage for usage in (large, small) if usage.status), None):
                message = refused.message.replace(f"{folder / '0'}: ", "")
                shown = message if len(message) < 240 else f"{message[:80]}…{message[-160:]}"
                refusals.append(f"- {kind}, {path}: {shown}")
            if problem := fault(kind, small, large, start):
                faults.append(f"- {kind}, {path}: {problem}")
        row(kind, *cells)
    return refusals, faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ce")
    parser.add_argument("--to", choices=TARGETS, default="anthropic")
    parser.add_argument("--only", choices=[*KINDS, *STORED, *IMPORTS, *REPLIES], action="append")
    args = parser.parse_args()
    refusals, faults = [], []
    for suite in suites(args.to):
        if kinds := [kind for kind in suite.kinds if kind in (args.only or suite.kinds)]:
            with tempfile.TemporaryDirectory() as folder:
                refused, found = measure(args.ce, suite, kinds, Path(folder))
            refusals += refused
            faults += found
    print("\n## Refused (*)\n", *refusals, sep="\n")
    if faults:
        sys.exit("\n".join(["\n## Faults\n", *faults]))


if __name__ == "__main__":
    main()
