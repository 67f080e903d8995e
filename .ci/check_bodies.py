"""Build damaged requests for old and new models of each family, and check each body's rules.

check_bodies.py CE REQUESTS.jsonl
"""

import importlib
import json
import subprocess
import sys

MODELS = {
    "openai-chat": ["gpt-4o", "o3", "gpt-5.5", "anthropic/claude-sonnet-5.5", "qwen3:8b"],
    "openai-responses": ["gpt-4.1", "gpt-5", "gpt-6-sol"],
    "anthropic": ["claude-haiku-4-5", "claude-sonnet-4-6", "claude-opus-4-7", "claude-opus-5-5"],
    "gemini": ["gemini-2.5-flash", "gemini-3-pro", "gemini-3.6-flash"],
    "deepseek": ["deepseek-chat", "deepseek-v4-pro", "deepseek-flash"],
    "mistral": ["mistral-small-2501", "mistral-medium-latest"],
    "bedrock": ["us.amazon.nova-pro-v1:0", "us.anthropic.claude-opus-4-7"],
}


def breaches(ce: str, requests: str, target: str, model: str) -> list[str]:
    check_wire = importlib.import_module("check_wire")
    command = [ce, "build", "--jsonl", "--to", target, "--model", model, requests]
    bodies = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    found = [
        f"line {line}: {breach}"
        for line, body in enumerate(bodies, 1)
        for breach in check_wire.check(target, json.loads(body), by_model=True, model=model)
    ]
    print(f"{target} {model}: {len(bodies)} bodies, {len(found)} breaches", *found[:5], sep="\n  ")
    return found if bodies else ["no body"]


if __name__ == "__main__":
    ce, requests = sys.argv[1:]
    failed = [
        m for target, all_ in MODELS.items() for m in all_ if breaches(ce, requests, target, m)
    ]
    sys.exit(bool(failed))
