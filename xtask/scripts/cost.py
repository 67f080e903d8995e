"""Price whole agent runs under a prefix cache, in both layouts and under a budget."""

import argparse
import json
import subprocess
import sys
from statistics import mean
from typing import Any

from measure import heading, row, workload
from replay_cost import price

Json = dict[str, Any]

# The cost and hit rate of LobeHub 2.2.9. They hold for seed 1 under Python 3.11, whose standard
# library the workloads are cut from.
REFERENCE = {
    "plain": (707.5, 0.95),
    "todos": (3805.3, 0.80),
    "page": (1271.3, 0.68),
    "documents": (2951.3, 0.57),
    "window": (1719.2, 0.12),
}
WINDOW = 32_000
LAYOUTS = ["classic", "cache"]
# OpenAI's framing of each message, and of the reply.
FRAMING = 3


def build(ce: str, requests: bytes) -> list[Json]:
    lines = subprocess.check_output([ce, "build", "--jsonl"], input=requests).splitlines()
    return [json.loads(line) for line in lines]


def replays(ce: str) -> None:
    columns = ["Reference", "Hit rate", "`classic`", "Hit rate", "`cache`", "Hit rate"]
    heading("Cost of a run", "Replay", *columns, "Cheaper by")
    for name, reference in REFERENCE.items():
        runs = [price(build(ce, workload(f"replay-{name}", layout=layout))) for layout in LAYOUTS]
        figures = [reference, *((run["cost"], run["hit_rate"]) for run in runs)]
        cells = [cell for cost, hits in figures for cell in (f"{cost:.1f}", f"{hits:.2f}")]
        row(name, *cells, f"{reference[0] / runs[-1]['cost']:.2f}")


def texts(prompt: Json) -> list[str]:
    found = [
        json.dumps(tool, ensure_ascii=False, separators=(",", ":"))
        for tool in prompt.get("tools", [])
    ]
    for message in prompt["messages"]:
        found += [message.get(key) or "" for key in ("role", "content", "name", "tool_call_id")]
        for call in message.get("tool_calls", []):
            found += [call["id"], call["function"]["name"], call["function"]["arguments"]]
    return found


def count_tokens(xtask: str, prompts: list[Json]) -> list[int]:
    """Counts with tiktoken alone, and none of the engine's own accounting."""
    distinct = list({text for prompt in prompts for text in texts(prompt)})
    counted = subprocess.check_output([xtask, "count"], input=json.dumps(distinct).encode())
    tokens = dict(zip(distinct, json.loads(counted), strict=True))
    return [
        sum(tokens[text] for text in texts(prompt)) + FRAMING * (len(prompt["messages"]) + 1)
        for prompt in prompts
    ]


def budget(ce: str, xtask: str) -> bool:
    """Returns whether every prompt fits."""
    columns = ["Fit", "Limit", "Largest", "Later use", "Hit rate"]
    heading(f"`replay-plain --scale 3` in a {WINDOW:,}-token window", "Layout", *columns)
    all_fit = True
    for layout in LAYOUTS:
        requests = workload(
            "replay-plain", scale=3, layout=layout, budget={"contextWindow": WINDOW}
        )
        prompts = build(ce, requests)
        limit = prompts[0]["metadata"]["budget"]["limit"]
        sizes = count_tokens(xtask, prompts)
        fit = f"{sum(size <= limit for size in sizes)} of {len(sizes)}"
        use = mean(sizes[len(sizes) // 2 :]) / limit
        hits = price(prompts)["hit_rate"]
        row(layout, fit, f"{limit:,}", f"{max(sizes):,}", f"{use:.0%}", f"{hits:.2f}")
        all_fit &= max(sizes) <= limit
    return all_fit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ce")
    parser.add_argument("xtask")
    args = parser.parse_args()
    if sys.version_info[:2] != (3, 11):
        print("The reference's figures are for Python 3.11's workloads.", file=sys.stderr)
    replays(args.ce)
    if not budget(args.ce, args.xtask):
        sys.exit("A prompt is over its limit.")


if __name__ == "__main__":
    main()
