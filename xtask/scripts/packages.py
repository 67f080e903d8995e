"""Time the Python and Node packages beside their peers, all installed as a user would."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import heading, row, workload

ROOT = Path(__file__).resolve().parents[2]
PEERS = Path(__file__).with_name("peers")
HOME = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "ce-peers"
COUNTS = {"chat": 100, "agent": 10, "group": 10}
#: For each table, microseconds by workload and then by who was timed.
Tables = dict[str, dict[str, dict[str, float]]]


def call(*command: str | Path, cwd: Path = HOME) -> str:
    return subprocess.check_output(command, cwd=cwd, text=True)


def install() -> None:
    shutil.copytree(PEERS, HOME, dirs_exist_ok=True)
    call(sys.executable, "-m", "venv", "python")
    pip = [f"{HOME}/python/bin/pip", "install", "--quiet", "--disable-pip-version-check"]
    call(*pip, "--requirement", "requirements.txt", ROOT / "crates/ce-python")
    packed = call("npm", "pack", "--silent", ROOT / "crates/ce-node").split()[-1]
    call("npm", "install", "--silent", "--no-package-lock", f"./{packed}")


def show(tables: Tables) -> None:
    for title, workloads in tables.items():
        ours, *peers = next(iter(workloads.values()))
        heading(title, "Workload", f"{ours}, µs", *(f"Over {peer}" for peer in peers))
        for name, micros in workloads.items():
            ratios = (f"{micros[peer] / micros[ours]:.1f}" for peer in peers)
            row(name, f"{micros[ours]:.1f}", *ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    seed = parser.parse_args().seed
    install()
    python = HOME / "python/bin/python"
    with tempfile.TemporaryDirectory() as folder:
        stored = {name: workload(name, seed, count=n).decode() for name, n in COUNTS.items()}
        path = Path(folder) / "requests.json"
        path.write_text(json.dumps({name: it.split("\n")[:-1] for name, it in stored.items()}))
        show(json.loads(call(python, "time_python.py", path)))
        print(f"\nNode {call('node', '--version')}", end="")
        show(json.loads(call("node", "time_node.mjs", path)))
    print("\n## A long conversation's memory\n\n" + call(python, "long_run.py"))


if __name__ == "__main__":
    main()
