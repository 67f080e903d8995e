"""Build awkward requests at one and ten times a size, under caps on time and memory."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

from awkward_inputs import KINDS, LIMITS, encode, request
from measure import MAX_BYTES, MAX_SECONDS, TARGETS, Usage, heading, row, run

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
    limit = LIMITS.get(kind)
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
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ce")
    parser.add_argument("--to", choices=TARGETS, default="anthropic")
    parser.add_argument("--only", choices=KINDS, action="append")
    args = parser.parse_args()
    paths = {"plain": [], args.to: ["--to", args.to], "budget": ["--context-window=128000"]}
    refusals, faults = [], []
    with tempfile.NamedTemporaryFile() as temporary:
        file = Path(temporary.name)

        def build(source: bytes) -> list[Usage]:
            file.write_bytes(source)
            return [best([args.ce, "build", *flags, file]) for flags in paths.values()]

        # Ratios leave out start-up, which under a budget includes loading the tokenizer.
        trials = [build(encode(request())) for _ in range(3)]
        starts = [min(usage.seconds for usage in each) for each in zip(*trials, strict=True)]
        title = f"At ten times the size, capped at {MAX_SECONDS} s and {MAX_BYTES >> 30} GiB"
        columns = [cell for path in paths for cell in (f"{path} ms", "Ratio", "Peak MB")]
        heading(title, "Input", "MB", *columns)
        for kind in args.only or KINDS:
            for _ in range(ATTEMPTS):
                results = [build(encode(KINDS[kind](size))) for size in SIZES]
                if max(map(ratio, *results, starts)) <= MAX_RATIO:
                    break
            cells = [f"{file.stat().st_size / 1e6:.1f}"]
            for path, small, large, start in zip(paths, *results, starts, strict=True):
                cells += [f"{large.seconds * 1000:.0f}{'*' if large.status else ''}"]
                cells += [show_ratio(small, large, start), f"{large.peak_mb:.0f}"]
                if refused := next((usage for usage in (large, small) if usage.status), None):
                    message = refused.message.replace(f"{file}: ", "")
                    shown = message if len(message) < 240 else f"{message[:80]}…{message[-160:]}"
                    refusals.append(f"- {kind}, {path}: {shown}")
                if problem := fault(kind, small, large, start):
                    faults.append(f"- {kind}, {path}: {problem}")
            row(kind, *cells)
    print("\n## Not built (*)\n", *refusals, sep="\n")
    if faults:
        sys.exit("\n".join(["\n## Faults\n", *faults]))


if __name__ == "__main__":
    main()
