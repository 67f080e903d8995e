"""What the measuring scripts share: making workloads, and running `ce` under caps."""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

TARGETS = [
    "openai-chat",
    "openai-responses",
    "anthropic",
    "gemini",
    "deepseek",
    "mistral",
    "bedrock",
]
MAX_SECONDS = 20
MAX_BYTES = 8 << 30


@dataclass(frozen=True)
class Usage:
    """How a process ended, and the processor time and memory that it took."""

    status: int
    seconds: float
    peak_mb: float
    message: str


def workload(name: str, seed: int = 1, scale: int = 1, count: int = 1, **fields: object) -> bytes:
    script = Path(__file__).with_name("workloads.py")
    options = [f"--seed={seed}", f"--scale={scale}", f"--count={count}"]
    return subprocess.check_output(
        [sys.executable, script, name, *options, "--set", json.dumps(fields)]
    )


def cap() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (MAX_BYTES, MAX_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def run(command: Sequence[str | Path]) -> Usage:
    # A child's peak memory starts from its parent's, so GNU time, which is small, comes between.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile() as errors:
        timed = ["time", "--quiet", "--format=%M", f"--output={peak.name}", *command]
        child = subprocess.Popen(timed, stdout=subprocess.DEVNULL, stderr=errors, preexec_fn=cap)
        _, status, usage = os.wait4(child.pid, 0)
        errors.seek(0)
        return Usage(
            status=os.waitstatus_to_exitcode(status),
            seconds=usage.ru_utime + usage.ru_stime,
            peak_mb=int(peak.read()) * 1024 / 1e6,
            message=errors.read().decode(errors="replace").strip(),
        )


def heading(title: str, *columns: str) -> None:
    """Starts a Markdown table, whose first column is names and the rest figures."""
    print(f"\n## {title}\n")
    row(*columns)
    row("---", *["--:"] * (len(columns) - 1))


def row(name: str, *cells: str) -> None:
    print(f"| {name:<28} |", *(f"{cell:>12} |" for cell in cells), flush=True)
