#!/usr/bin/env python3
"""Fill corpus/ with a folder for each target, and with a dictionary of field names.

The requests and replies come from the JSON and JSONL files under a folder. Each value is a
request, or a case whose `input` is a request or a reply.
"""

import argparse
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CORPUS = Path(__file__).resolve().parent / "corpus"
WORD = re.compile(r"[A-Za-z_$][\w$-]{1,30}", re.ASCII)
NAMING_KEYS = {"role", "type", "model", "rule", "loadPosition", "status", "source"}
SYNTAX = [
    *r"{{ }} {{a}} {{b}} {{text}} ``` ~~~ \ud83d \ude00 \u003c \u0000 \" null true 1e999".split(),
    *"<refer_topic id= name= /> --- name: description: >- &a *a !!str é 😀 \ufeff ____".split(),
    *["\r\n", "<!-- SYSTEM CONTEXT", "<!-- END SYSTEM CONTEXT -->", "data:image/png;base64,"],
]
CALL = {"name": "write", "arguments": '{"path":"a","text":"b"}'}
THINKING = {"type": "thinking", "thinking": "Hm", "signature": "c2ln"}
REPLIES = [
    {"choices": [{"finish_reason": "stop", "message": {"tool_calls": [{"function": CALL}]}}]},
    {"status": "completed", "output": [{"type": "function_call", "call_id": "c", **CALL}]},
    {"output": [{"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "c2ln"}]},
    {"stop_reason": "tool_use", "content": [THINKING, {"type": "tool_use", "name": "fs____read"}]},
    {"candidates": [{"content": {"parts": [{"functionCall": {"name": "write", "args": {}}}]}}]},
]
SEEDS = {
    "arguments": ['{"path":"a\\", \\"text\\": \\"b"}', '```json\n{"a":[1,2.5e3,null,],}\n```'],
    "placeholders": ["{{a}} `{{b}}`\n```\n{{a}}\n```\n{{ b }}|Q: {{text}} {{a}}|x{{b}}|y"],
    "replies": [json.dumps(reply) for reply in REPLIES],
    "skills": [
        "---\nname: pdf\ndescription: Use when: a PDF\n---\nRun it.\n",
        '---\r\nname: "a" # b\r\ndescription: >-\r\n  c\r\n  d\r\ntags: [e, {f: g}]\r\n---\r\n',
    ],
    "topics": ['<refer_topic name="A > B" id="t1" /> \\<refer\\_topic id="t2"\\>'],
}


def values(folder: Path) -> Iterator[Any]:
    for path in sorted(folder.rglob("*.json")):
        yield json.loads(path.read_bytes())
    for path in sorted(folder.rglob("*.jsonl")):
        yield from map(json.loads, path.read_bytes().splitlines())


def members(value: Any) -> Iterator[tuple[str, Any]]:
    """Every key at every depth, with its value."""
    if isinstance(value, dict):
        yield from value.items()
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from members(item)


def save(target: str, text: str) -> None:
    data = text.encode(errors="backslashreplace")
    (CORPUS / target).mkdir(parents=True, exist_ok=True)
    (CORPUS / target / hashlib.sha1(data).hexdigest()).write_bytes(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for target, texts in SEEDS.items():
        for text in texts:
            save(target, text)
    names = set()
    for case in values(parser.parse_args().folder):
        fields = case if isinstance(case, dict) else {}
        given = fields.get("input", case)
        target = "replies" if "reply" in fields.get("args", []) else "requests"
        save(target, json.dumps(given, ensure_ascii=False, separators=(",", ":")))
        for key, value in members(given):
            names.add(key)
            if isinstance(value, str) and key in NAMING_KEYS:
                names.add(value)
            if isinstance(value, str) and key == "arguments":
                save("arguments", value)
    words = [*SYNTAX, *(f'"{name}"' for name in sorted(names) if WORD.fullmatch(name))]
    spelt = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    (CORPUS / "words.dict").write_text("".join(f'"{word}"\n' for word in spelt))


if __name__ == "__main__":
    main()
