"""Time `ce_engine` and its peers, from a history held as dicts to bytes. Nothing is sent.

Its argument is a JSON file of stored requests by workload. Where a peer stops at a dict, orjson
writes it, which is that peer's best case.
"""

import json
import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anthropic
import ce_engine
import httpx2
import openai
import orjson

Json = dict[str, Any]
Job = Callable[[], object]

MODEL = "claude-sonnet-5-5"
STEPS = 10
EVENTS = 5000
NOWHERE: Json = {"api_key": "none", "base_url": "http://127.0.0.1:9", "max_retries": 0}
ANSWER = orjson.dumps(
    {"type": "message", "content": [{"type": "text", "text": "Done."}], "stop_reason": "end_turn"}
)
# Without these, LiteLLM downloads its tables on import.
os.environ.update(
    LITELLM_OFFLINE_MODE="true",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    LANGSMITH_TRACING="false",
)


def history_of(stored: str) -> Json:
    """The request in OpenAI's form, which every peer takes."""
    body = json.loads(ce_engine.build(stored, to="openai-chat").body)
    messages = [it | {"content": it.get("content") or ""} for it in body["messages"]]
    return {
        "model": MODEL,
        "max_tokens": 1024,
        "messages": messages,
        "tools": body.get("tools", []),
    }


def build(history: Json) -> Job:
    return lambda: ce_engine.build(history, to="anthropic").body


def litellm(history: Json, trims: bool = False) -> Job:
    from litellm.llms.anthropic.chat.transformation import AnthropicConfig
    from litellm.utils import trim_messages

    config = AnthropicConfig()
    settings = {name: history[name] for name in ("max_tokens", "tools") if history[name]}

    def job() -> object:
        params = config.map_openai_params(dict(settings), {}, MODEL, drop_params=False)
        messages = list(history["messages"])
        if trims:  # All of it fits, so this only counts.
            messages = trim_messages(messages, MODEL, max_tokens=200_000)
        return orjson.dumps(config.transform_request(MODEL, messages, params, {}, {}))

    return job


def langchain(history: Json) -> Job:
    from langchain_anthropic import ChatAnthropic, convert_to_anthropic_tool

    chat = ChatAnthropic(model_name=MODEL, max_tokens_to_sample=1024, **NOWHERE)
    tools = [convert_to_anthropic_tool(tool) for tool in history["tools"]]
    return lambda: orjson.dumps(chat._get_request_payload(history["messages"], tools=tools))


def best(jobs: list[Job]) -> float:
    """Microseconds of processor time for a job, in the best pass."""
    least, passes, deadline = math.inf, 0, time.process_time() + 0.5
    while passes < 3 or time.process_time() < deadline:
        start = time.process_time()
        for job in jobs:
            job()
        least, passes = min(least, time.process_time() - start), passes + 1
    return least * 1e6 / len(jobs)


def step(history: Json) -> float:
    """Microseconds to add a question and get the body, with the default layout and budget."""
    least = math.inf
    for _ in range(3):
        chat, spent = ce_engine.Conversation(**history), 0.0
        turn = chat.prepare()
        for number in range(STEPS):
            turn.read(ANSWER)
            start = time.process_time()
            chat.user(f"And number {number}?")
            turn = chat.prepare()
            assert turn.body
            spent += time.process_time() - start
        least = min(least, spent)
    return least * 1e6 / STEPS


def frames(target: str) -> list[bytes]:
    words = [f"word{number % 7} " for number in range(EVENTS)]
    if target == "anthropic":
        usage = {"input_tokens": 1, "output_tokens": EVENTS}
        message = {"id": "m", "type": "message", "role": "assistant", "content": [], "usage": usage}
        deltas = ({"type": "text_delta", "text": word} for word in words)
        events: list[Json] = [
            {"type": "message_start", "message": message},
            {
                "type": "content_block_start",
                "index": 0,
                "content_block": {"type": "text", "text": ""},
            },
            *({"type": "content_block_delta", "index": 0, "delta": it} for it in deltas),
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]
        return [
            b"event: %s\ndata: %s\n\n" % (it["type"].encode(), orjson.dumps(it)) for it in events
        ]
    choices: list[Json] = [{"delta": {"role": "assistant"}}]
    choices += [{"delta": {"content": word}} for word in words]
    choices += [{"delta": {}, "finish_reason": "stop"}]
    chunk = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "gpt-4o"}
    chunks = (orjson.dumps(chunk | {"choices": [it | {"index": 0}]}) for it in choices)
    return [b"data: %s\n\n" % it for it in [*chunks, b"[DONE]"]]


def event(target: str) -> dict[str, float]:
    """Microseconds for an event, each of which arrives by itself and is handed to the caller."""
    chunks, headers = frames(target), {"content-type": "text/event-stream"}
    serve = httpx2.MockTransport(
        lambda _: httpx2.Response(200, headers=headers, content=iter(chunks))
    )
    options: Json = NOWHERE | {"http_client": httpx2.Client(transport=serve)}
    claude, gpt = anthropic.Anthropic(**options), openai.OpenAI(**options)
    request = {"model": MODEL, "messages": [{"role": "user", "content": "Go"}]}

    def ours() -> None:
        assert sum(1 for _ in ce_engine.build(request, to=target).stream(chunks)) == EVENTS

    def theirs() -> None:
        if target == "anthropic":
            with claude.messages.stream(model=MODEL, max_tokens=1024, messages=[]) as message:
                assert message.get_final_text()
        else:
            with gpt.chat.completions.stream(model="gpt-4o", messages=[]) as completion:
                assert completion.get_final_completion().choices[0].message.content

    return {"`stream`": best([ours]) / EVENTS, "its SDK": best([theirs]) / EVENTS}


def importing(module: str) -> float:
    code = f"from time import process_time as now; t = now(); import {module}; print(now() - t)"
    # With PYTHONDONTWRITEBYTECODE set, each start would compile the module again.
    return (
        min(float(subprocess.check_output([sys.executable, "-E", "-c", code])) for _ in range(3))
        * 1e6
    )


def main() -> None:
    builds, steps = {}, {}
    for name, stored in json.loads(Path(sys.argv[1]).read_text()).items():
        histories = [history_of(it) for it in stored]
        timed = {"`build`": build, "LiteLLM": litellm, "LangChain": langchain}
        builds[name] = {who: best([job(it) for it in histories]) for who, job in timed.items()}
        ours = sum(map(step, histories)) / len(histories)
        steps[name] = {"A step": ours, "LiteLLM": builds[name]["LiteLLM"]}
        steps[name]["it with a budget"] = best([litellm(it, trims=True) for it in histories])
    imports = {"`ce_engine`": importing("ce_engine"), "LiteLLM": importing("litellm")}
    tables = {
        "Python: one request": builds,
        "Python: a conversation's step": steps,
        "Python: a stream's event": {it: event(it) for it in ("anthropic", "openai-chat")},
        "Python: importing": {"import": imports},
    }
    print(json.dumps(tables))


if __name__ == "__main__":
    main()
