#!/usr/bin/env python3
"""Fill corpus/ with a folder for each target, and with a dictionary of field names.

The seeds come from samples/ and from the files under the folders that are given. A file that is
named after a target, or is in a folder that is, may be a stream. Each JSON value is a request, or a
case with an `input` or a `request`. Bodies, tickets and notes are made from these by `ce`.
"""

import argparse
import hashlib
import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

CORPUS = Path(__file__).resolve().parent / "corpus"
SAMPLES = CORPUS.with_name("samples")
# A longer seed slows every run that is made from it.
MAX_BYTES = 6000
MODELS = {
    "openai-chat": "gpt-4o",
    "openai-responses": "gpt-5.5",
    "anthropic": "claude-opus-5-5",
    "gemini": "gemini-3.1-pro-preview",
    "deepseek": "deepseek-reasoner",
    "mistral": "mistral-large-latest",
    "bedrock": "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
}
ANSWERS = {
    "openai-responses": {"status": "completed", "output": [{"type": "message", "content": "So."}]},
    "anthropic": {"stop_reason": "end_turn", "content": [{"type": "text", "text": "So."}]},
    "gemini": {"candidates": [{"finishReason": "STOP", "content": {"parts": [{"text": "So."}]}}]},
    "bedrock": {"stopReason": "end_turn", "output": {"message": {"content": [{"text": "So."}]}}},
}
CHAT_ANSWER = {"choices": [{"finish_reason": "stop", "message": {"content": "So."}}]}
LONG_RUN = {
    "layout": "cache",
    "budget": {"contextWindow": 3000, "reserveOutput": 200, "recall": True},
    "compaction": {"at": 0.6},
    "systemRole": "It is {{time}}.",
}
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
    "frames": ['!throttlingException {"message":"Wait"}', "#\x0b:error-code\x07\x00\x01a {}"],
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


def line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def save_short(target: str, text: str) -> None:
    if len(text) <= MAX_BYTES:
        save(target, text)


def ask(ce: str, *args: str, given: Any) -> Any:
    """What `ce` answers, or None if it refuses."""
    ran = subprocess.run([ce, *args], input=json.dumps(given).encode(), capture_output=True)
    return None if ran.returncode else json.loads(ran.stdout)


def streams(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.rglob("*")):
        target = next((name for name in (path.stem, path.parent.name) if name in MODELS), None)
        if target and path.suffix in (".sse", ".jsonl"):
            yield target, path.read_text()


def save_stream(ce: str, asked: Any, target: str, stream: str) -> None:
    save_short("streams", f"{target}\n{stream}")
    if stream.startswith("{"):
        events = [json.loads(event) for event in stream.splitlines()]
        save_short("streams", f"{target}\n" + "".join(f"data: {line(it)}\n\n" for it in events))
        if target == "bedrock":
            frames = (f"{name} {line(payload)}" for it in events for name, payload in it.items())
            save_short("frames", "\n".join(frames))
    request = asked | {"model": MODELS[target]}
    ticket = ask(ce, "build", "--to", target, "--report", given=request)["ticket"]
    if reply := ask(ce, "reply", "--jsonl", given={"ticket": ticket, "reply": stream}):
        history = request["messages"] + reply["messages"]
        save_short("notes", line(request | {"messages": history}))


def save_run(ce: str, asked: Any, target: str, stream: str) -> None:
    """A run with a list that changes and a summary, so that its notes have digests that hold."""
    request = asked | LONG_RUN | {"model": MODELS[target]}
    for step in range(7):
        todos = {"items": [{"text": f"Step {step // 2}", "status": "todo"}]}
        request |= {"planTodo": {"enabled": True, "todos": todos}}
        request |= {"variables": {"time": f"10:0{step // 2}"}}
        report = ask(ce, "build", "--to", target, "--report", given=request)
        if not report:
            return
        ticket = report["ticket"]
        answer = line(ANSWERS.get(target, CHAT_ANSWER)) if "summary" in ticket["notes"] else stream
        save("tickets", f"{line(ticket)}\n{answer}")
        reply = ask(ce, "reply", "--jsonl", given={"ticket": ticket, "reply": answer})
        said = {"role": "tool", "content": "1 2 3 4 5 " * 40}
        results = [said | {"tool_call_id": call["id"]} for call in reply["calls"]]
        request |= {"messages": request["messages"] + reply["messages"] + results}
        save("notes", line(request))
        save_short("imports", f"{target}\n{line(report['body'])}")


def save_search(ce: str, asked: Any) -> None:
    """A ticket with hidden tools, and a call of one."""
    tools = [*asked["tools"], {"name": "long", "description": "1 2 " * 200}]
    fields = {"tools": tools, "toolSearch": {}, "budget": {"contextWindow": 3000}}
    report = ask(ce, "build", "--to", "openai-chat", "--report", given=asked | fields)
    call = {"function": {"name": "useTool", "arguments": line(CALL)}}
    reply = {"choices": [{"message": {"tool_calls": [call]}}]}
    save("tickets", f"{line(report['ticket'])}\n{line(reply)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--ce", default="ce")
    args = parser.parse_args()
    folders = [SAMPLES, *args.folders]
    for target, texts in SEEDS.items():
        for text in texts:
            save(target, text)
    asked = json.loads((SAMPLES / "asked.json").read_bytes())
    save_search(args.ce, asked)
    own = dict(streams(SAMPLES))
    for target in MODELS:
        stream = own.get(target, own["openai-chat"])
        save_stream(args.ce, asked, target, stream)
        save_run(args.ce, asked, target, stream)
    for target, stream in (each for folder in args.folders for each in streams(folder)):
        save_stream(args.ce, asked, target, stream)
    names = set()
    for case in (each for folder in folders for each in values(folder)):
        fields = case if isinstance(case, dict) else {}
        given = fields.get("input" if "args" in fields else "request", case)
        target = "replies" if "reply" in fields.get("args", []) else "requests"
        save(target, line(given))
        if '"replay":' in line(given):
            save_short("notes", line(given))
        elif target == "requests" and re.search(r'"(role|input|lc)":', line(given)):
            save_short("imports", f"\n{line(given)}")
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
