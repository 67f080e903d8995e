"""Measure the time and memory of `ce`. Times are processor time, the best of several runs."""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from compare_speed import processor_seconds
from measure import TARGETS, heading, row, run, workload
from streams import STREAMS, stream_of_a_call

# Requests in one run: enough that start-up does not show.
COUNTS = {"chat": 2000, "agent": 150, "group": 200, "images": 30}
BUDGETS = ["Seen before", "With thrift", "A tight window", "Never seen"]


@dataclass
class Bench:
    """Runs `ce` on the requests in `file`."""

    ce: str
    seed: int
    to: list[str]
    file: Path

    def load(self, name: str, scale: int = 1, count: int = 1, times: int = 1) -> float:
        """Writes `count` requests `times` over, and returns the file's size in MB."""
        return self.file.write_bytes(workload(name, self.seed, scale, count) * times) / 1e6

    def seconds(self, *flags: str, runs: int = 5) -> float:
        command = [self.ce, "build", "--jsonl", *flags, str(self.file)]
        return min(processor_seconds(command) for _ in range(runs))

    def peak_mb(self, *flags: str) -> float:
        usage = run([self.ce, "build", *flags, *self.to, self.file])
        if usage.status:
            sys.exit(f"ce failed with status {usage.status}: {usage.message}")
        return usage.peak_mb


def reference(bench: Bench) -> None:
    print("\n## Beside the reference\n", flush=True)
    script = Path(__file__).with_name("compare_speed.py")
    subprocess.run(
        [sys.executable, script, bench.ce, f"--seed={bench.seed}", *bench.to], check=True
    )


def targets(bench: Bench) -> None:
    heading("Each target, as a multiple of the plain build", "Workload", "Plain µs", *TARGETS)
    for name, count in COUNTS.items():
        bench.load(name, count=count)
        plain = bench.seconds()
        ratios = [f"{bench.seconds('--to', target) / plain:.2f}" for target in TARGETS]
        row(name, f"{plain / count * 1e6:.1f}", *ratios)


def bound_thinking(bench: Bench) -> None:
    heading("Checking bound thinking", "Workload", "None µs", "Signed µs", "Ratio")
    count = COUNTS["agent"]
    lines = workload("agent", bench.seed, count=count, model="claude-opus-5-5").splitlines()
    requests = [json.loads(line) for line in lines]
    # Finding that a digest does not match takes as long as finding that it does.
    replay = {"v": 1, "target": "anthropic", "prefix": "xxh3:0"}
    signed = {"reasoning": {"content": "Hm.", "signature": "c2ln"}, "metadata": {"replay": replay}}
    micros = []
    for fields in ({}, signed):
        for message in (message for request in requests for message in request["messages"]):
            for step in message.get("children", []):
                step |= fields
        text = "\n".join(json.dumps(request, ensure_ascii=False) for request in requests)
        bench.file.write_text(text, encoding="utf-8")
        micros.append(bench.seconds("--to", "anthropic") / count * 1e6)
    row("agent", *(f"{each:.1f}" for each in micros), f"{micros[1] / micros[0]:.2f}")


def budget(bench: Bench) -> None:
    roomy = {"contextWindow": 1_000_000}
    heading("A budget, as a multiple of the plain build", "Workload", "Plain µs", *BUDGETS)
    for name, times, tight in [
        ("chat", 20_000, 2000),
        ("agent", 1500, 32_000),
        ("group", 2000, 8000),
    ]:
        budgets = [None, roomy, roomy | {"thrift": True}, {"contextWindow": tight}]
        same = workload(name, bench.seed).splitlines() * (times + 1)
        plain, *warm = (further_line(bench, same, it) for it in budgets)
        varied = workload(name, bench.seed, count=COUNTS[name]).splitlines()
        plain_new, new = (further_line(bench, varied, it) for it in budgets[:2])
        ratios = [*(it / plain for it in warm), new / plain_new]
        row(name, f"{plain * 1e6:.1f}", *(f"{ratio:.2f}" for ratio in ratios))


def further_line(bench: Bench, lines: list[bytes], budget: object) -> float:
    """Seconds for each line but the first, which pays for loading the tokenizer."""
    start, seconds = b'{"budget":%s,' % json.dumps(budget).encode(), []
    for some in (lines[:1], lines):
        bench.file.write_bytes(b"\n".join(start + line[1:] for line in some))
        seconds.append(bench.seconds(*bench.to))
    return (seconds[1] - seconds[0]) / (len(lines) - 1)


def startup(bench: Bench) -> None:
    heading("Start-up", "Command", "µs", "Ratio")
    bench.load("chat")
    version = min(processor_seconds([bench.ce, "--version"]) for _ in range(200))
    build = min(processor_seconds([bench.ce, "build", str(bench.file)]) for _ in range(200))
    for name, seconds in [("`ce --version`", version), ("`ce build` on one chat", build)]:
        row(name, f"{seconds * 1e6:.0f}", f"{seconds / version:.2f}")


def scaling(bench: Bench) -> None:
    measures = ["One build, less start-up", "Each further line", "Peak memory"]
    heading("Ten times the history", "Workload", *measures)
    build = [bench.ce, "build", *bench.to, str(bench.file)]
    start = min(processor_seconds([bench.ce, "--version"]) for _ in range(50))
    for name, count in COUNTS.items():
        figures = {}
        for scale in (1, 10, 100):
            bench.load(name, scale)
            alone = min(processor_seconds(build) for _ in range(15)) - start
            peak, first = bench.peak_mb(), bench.seconds(*bench.to, runs=15)
            further = max(5, count * 2 // scale)
            bench.load(name, scale, times=further + 1)
            figures[scale] = (alone, (bench.seconds(*bench.to) - first) / further, peak)
        for scale in (1, 10):
            pairs = zip(figures[scale], figures[scale * 10], strict=True)
            row(f"{name} ×{scale} to ×{scale * 10}", *(f"{ten / one:.1f}" for one, ten in pairs))


def memory(bench: Bench) -> None:
    bench.file.write_text('[{"role": "user", "content": "Hi"}]')
    constant = bench.peak_mb()
    title = f"Peak memory, which for one word is {constant:.1f} MB"
    heading(title, "Workload", "Request MB", "Peak MB", "Added per MB")
    for name, scale in [("chat", 5000), ("agent", 300), ("group", 500), ("images", 50)]:
        size, peak = bench.load(name, scale), bench.peak_mb()
        row(f"{name} ×{scale}", f"{size:.1f}", f"{peak:.1f}", f"{(peak - constant) / size:.2f}")


def stream(bench: Bench) -> None:
    heading("Peak memory of `--jsonl`", "Lines", "Plain MB", "Budget MB")
    line = b'[{"role":"user","content":"Ask %d"},{"role":"assistant","content":"Answer %d"}]\n'
    for count in (1000, 10_000, 100_000):
        # No text repeats, so the budget's memory of counts keeps being added to.
        bench.file.write_bytes(b"".join(line % (n, n) for n in range(count)))
        peaks = [bench.peak_mb("--jsonl", *flags) for flags in ([], ["--context-window=8000"])]
        row(f"{count:,}", *(f"{peak:.1f}" for peak in peaks))


def replies(bench: Bench) -> None:
    sizes = (5_000, 50_000)
    columns = [f"{size:,}, ms" for size in sizes]
    heading("Events of one call's arguments, less start-up", "Target", *columns, "Ratio")
    with tempfile.NamedTemporaryFile("w") as ticket:
        for target in STREAMS:
            Path(ticket.name).write_text(
                json.dumps({"v": 1, "target": target, "tools": [{"name": "write"}]})
            )
            command = [bench.ce, "reply", "--events", "--ticket", ticket.name, str(bench.file)]
            seconds = []
            for size in (0, *sizes):
                bench.file.write_text(stream_of_a_call(target, size))
                seconds.append(min(processor_seconds(command) for _ in range(9)))
            short, long = (each - seconds[0] for each in seconds[1:])
            row(target, f"{short * 1e3:.1f}", f"{long * 1e3:.1f}", f"{long / short:.1f}")


def main() -> None:
    every = [reference, targets, bound_thinking, budget, startup, scaling, memory, stream, replies]
    tables = {table.__name__: table for table in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ce")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--to", choices=TARGETS)
    parser.add_argument("--only", choices=tables, action="append")
    args = parser.parse_args()
    with tempfile.NamedTemporaryFile() as file:
        bench = Bench(args.ce, args.seed, ["--to", args.to] if args.to else [], Path(file.name))
        for name in args.only or tables:
            tables[name](bench)


if __name__ == "__main__":
    main()
