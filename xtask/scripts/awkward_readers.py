"""Awkward replies, tickets, imports and stored notes. Each kind is a function of a size."""

import base64
import json
import struct
import zlib
from collections.abc import Callable, Iterable

from awkward_inputs import Json, assistant, call, calling, request, result, user
from streams import STREAMS, stream_of_a_call

# A ticket, and the reply that it reads.
Exchange = tuple[Json | str, str | bytes]

HUGE = 2**64 - 1
CHAT, RESPONSES = "openai-chat", "openai-responses"


def wide(n: int, **last: object) -> Json:
    """An object whose members of note come after `n` others."""
    return {f"k{k}": 0 for k in range(n)} | last


def ticket(target: str = CHAT, **fields: object) -> Json:
    return {"v": 1, "target": target, "model": "m", "tools": [{"name": "write"}], **fields}


def sse(events: Iterable[Json]) -> str:
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


def stream(target: str, *events: Json) -> Exchange:
    return ticket(target), sse(events)


def chunk(**delta: object) -> Json:
    return {"choices": [{"delta": delta}]}


def chat_call(index: int, name: str = "write", arguments: str = "{}", **fields: object) -> Json:
    function = {"name": name, "arguments": arguments}
    return chunk(tool_calls=[{"index": index, "function": function, **fields}])


def chat_calls(n: int, name: str = "write", arguments: str = "{}") -> str:
    return sse(chat_call(k, name, arguments) for k in range(n)) + "data: [DONE]\n\n"


def block(event: str, index: int = 0, **fields: object) -> Json:
    return {"type": f"content_block_{event}", "index": index, **fields}


def item(event: str, **fields: object) -> Json:
    return {"type": f"response.{event}", **fields}


def partial(path: str) -> Json:
    named = {"partialArgs": [{"jsonPath": path, "numberValue": 1}], "willContinue": True}
    return gemini_part(functionCall=named)


def gemini_part(**part: object) -> Json:
    return {"candidates": [{"content": {"parts": [part]}}]}


def summed(data: bytes) -> bytes:
    return data + struct.pack(">I", zlib.crc32(data))


def frame(name: str, payload: str = "{}") -> bytes:
    header = b"\x0b:event-type\x07" + struct.pack(">H", len(name)) + name.encode()
    prelude = summed(struct.pack(">II", 16 + len(header) + len(payload), len(header)))
    return summed(prelude + header + payload.encode())


def framed(rest: bytes) -> Exchange:
    return ticket("bedrock"), frame("messageStart") + rest


def after_a_start(rest: str) -> Exchange:
    return ticket(), sse([chunk(content="Hi")]) + rest


def one_call(target: str) -> Callable[[int], Exchange]:
    return lambda n: (ticket(target), stream_of_a_call(target, n))


def tampered(**fields: object) -> Exchange:
    usage = {"choices": [], "usage": {"prompt_tokens": HUGE, "completion_tokens": HUGE}}
    return ticket() | fields, sse([usage]) + chat_calls(1)


GEMINI_CALL = gemini_part(functionCall={"name": "write", "willContinue": True})
TEXT_BLOCK = {"type": "text", "text": "a"}

REPLIES: dict[str, Callable[[int], Exchange]] = {
    **{f"{target}-call": one_call(target) for target in STREAMS},
    "endless-event": lambda n: after_a_start('data: {"a":"' + "a" * (2700 * n)),
    "endless-object": lambda n: after_a_start('{"a":' * (540 * n)),
    "endless-data-lines": lambda n: after_a_start("data: {\n" + f"data: {'a' * 2700}\n" * n),
    "endless-frame": lambda n: framed(summed(struct.pack(">II", 2**32 - 1, 0)) + b"a" * n),
    "long-event": lambda n: after_a_start(sse([chunk(content="a" * (200 * n))])),
    "empty-events": lambda n: after_a_start("data: {}\n\n" * (10 * n)),
    "empty-data": lambda n: after_a_start("data:\n\n: wait\n\n" * (10 * n)),
    "empty-deltas": lambda n: after_a_start(sse([chunk()]) * (10 * n)),
    "empty-frames": lambda n: framed(frame("contentBlockDelta") * (10 * n)),
    "deep-event": lambda n: after_a_start('{"data":' * n + "{}" + "}" * n),
    "chat-huge-index": lambda n: stream(CHAT, *(chat_call(HUGE - k) for k in range(n))),
    "anthropic-huge-index": lambda n: stream(
        "anthropic", *(block("start", HUGE - k, content_block=TEXT_BLOCK) for k in range(n))
    ),
    "responses-huge-index": lambda n: stream(
        RESPONSES, *(item("output_text.delta", output_index=HUGE - k, delta="a") for k in range(n))
    ),
    "gemini-huge-index": lambda n: stream(
        "gemini", GEMINI_CALL, *(partial(f"$.a[{HUGE - k}]") for k in range(n))
    ),
    "bedrock-huge-index": lambda n: stream(
        "bedrock",
        *(
            {"contentBlockDelta": {"contentBlockIndex": HUGE - k, "delta": {"text": "a"}}}
            for k in range(n)
        ),
    ),
    "gemini-paths": lambda n: stream("gemini", GEMINI_CALL, *(partial(f"$.{k}") for k in range(n))),
    # One large event, then many small ones that refer to it.
    "anthropic-wide-block": lambda n: stream(
        "anthropic",
        block("start", content_block=wide(n, type="compaction")),
        *[block("delta", delta={"type": "compaction_delta", "content": "a"})] * n,
    ),
    "responses-wide-item": lambda n: stream(
        RESPONSES,
        item("output_item.added", item=wide(n, type="message", id="a")),
        *[item("output_text.delta", item_id="a", delta="a")] * n,
    ),
    "chat-wide-detail": lambda n: stream(
        CHAT,
        chunk(reasoning_details=[wide(n, text="a")]),
        *[chunk(reasoning_details=[{"text": "a", "format": "f"}])] * n,
    ),
    "long-reply-id": lambda n: (ticket(), sse([chunk() | {"id": "a" * n}]) + chat_calls(n)),
    "unknown-tools": lambda n: (
        ticket(tools=[{"name": f"t{k}"} for k in range(n)]),
        chat_calls(n, "other"),
    ),
    "ticket-wide-schema": lambda n: (
        ticket(tools=[{"name": "write", "schema": {"properties": wide(n)}}]),
        chat_calls(10, arguments='{"k0":1}'),
    ),
    "ticket-own-tools": lambda n: (
        ticket(tools=[{"name": f"t{k}", "isEngines": True} for k in range(n)]),
        chat_calls(n),
    ),
    "ticket-chosen": lambda n: (
        ticket(tools=[{"name": "useTool", "isEngines": True}], chosen=[*wide(n)]),
        chat_calls(n, "useTool", '{"name":"write"}'),
    ),
    "ticket-long-seed": lambda n: (ticket(seed="a" * n), chat_calls(n)),
    "ticket-notes": lambda n: tampered(
        notes={"size": {"counted": HUGE}, "blocks": [{"key": "a", "at": "home"}] * n}
    ),
    "ticket-prices": lambda _: tampered(modelInfo={"prices": {"input": 1e308, "output": 1e308}}),
    "ticket-version": lambda n: tampered(v=n),
    "ticket-wrong-types": lambda n: tampered(tools=[n]),
    "ticket-cut-short": lambda n: (json.dumps(ticket(seed="a" * n))[:-2], chat_calls(1)),
}


def tool_use(k: int) -> Json:
    return {"type": "tool_use", "id": f"c{k}", "name": "write", "input": {}}


def body(**fields: object) -> Json:
    return {"model": "m", **fields}


IMPORTS: dict[str, Callable[[int], Json | str]] = {
    "anthropic-calls": lambda n: body(
        messages=[
            user(),
            {"role": "assistant", "content": [tool_use(k) for k in range(n)]},
            user([{"type": "tool_result", "tool_use_id": f"c{k}"} for k in range(n)[::-1]]),
        ]
    ),
    "anthropic-turns": lambda n: body(
        system="Hi", messages=[user(), *[{"role": "assistant", "content": [TEXT_BLOCK]}] * n]
    ),
    "gemini-without-ids": lambda n: body(
        contents=[
            {"role": "model", "parts": [{"functionCall": {"name": "write"}}] * n},
            {"role": "user", "parts": [{"functionResponse": {"name": "write"}}] * n},
        ]
    ),
    "responses-items": lambda n: body(
        input=[user(), *[{"type": "reasoning", "id": "r", "encrypted_content": "a"}] * n]
    ),
    "bedrock-unknown-blocks": lambda n: body(messages=[user([TEXT_BLOCK, *[{"other": {}}] * n])]),
    "ai-sdk-steps": lambda n: body(
        messages=[
            user(),
            {
                "role": "assistant",
                "parts": [
                    {"type": "step-start"},
                    {"type": "tool-f", "toolCallId": "c", "state": "output-available", "output": 1},
                ]
                * (n // 2),
            },
        ]
    ),
    "ai-sdk-wide-row": lambda n: body(messages=[wide(n, role="user", parts=[TEXT_BLOCK] * n)]),
    "ai-sdk-wide-reply": lambda n: body(
        messages=[user(), wide(n, role="assistant", parts=[TEXT_BLOCK] * n)]
    ),
    "langchain-calls": lambda n: body(
        messages=[
            {"type": "human", "content": "Go."},
            wide(
                n,
                type="ai",
                content=[tool_use(k) for k in range(n)],
                tool_calls=[{"id": f"c{k}", "name": "write"} for k in range(n)],
            ),
        ]
    ),
    "wide-body": lambda n: body(**wide(n, contents=[{"parts": [{"text": "a"}]}] * n)),
    "wide-settings": lambda n: body(contents="a", generationConfig=wide(n)),
    "mcp-blocks": lambda n: request(calling(call(0)), result(0) | {"content": [{"a": 1}] * n}),
    "deep-result": lambda n: json.dumps(
        request(calling(call(0)), result(0, "@")),
    ).replace('"@"', '{"jsonrpc":"2.0","result":' * n + "1" + "}" * n),
}


def pdf(content: bytes) -> Json:
    data = f"data:application/pdf;base64,{base64.b64encode(b'%PDF-1.7 ' + content).decode()}"
    return request(assistant(), user([{"type": "file", "file": {"file_data": data}}]), assistant())


def packed(objects: bytes) -> bytes:
    return b"<</Type /ObjStm>> stream\n" + zlib.compress(objects) + b"\nendstream "


def replayed(content: str = "Done.", **replay: object) -> Json:
    stored = {"v": 2, "target": "anthropic", **replay}
    return assistant(content, model="gpt-4o", metadata={"replay": stored})


def noted(*messages: Json) -> Json:
    todos = {"enabled": True, "todos": {"items": [{"text": "Go.", "status": "todo"}]}}
    return request(*messages, layout="cache", planTodo=todos)


def copy(k: int, key: str = "TodosInjector") -> Json:
    return {"key": key, "at": "tail", "digest": str(k), "text": "Old.", "replaces": True}


def summary(**note: object) -> Json:
    return replayed("So far.", notes={"summary": note}) | {"role": "compressedGroup"}


BILLION_PAGES = b"<</Type /Pages /Kids [] /Count 1000000000>>"

STORED: dict[str, Callable[[int], Json | str]] = {
    "pdf-billion-pages": lambda n: pdf(BILLION_PAGES * n),
    "pdf-packed-pages": lambda n: pdf(packed(BILLION_PAGES) * n),
    "pdf-bomb": lambda n: pdf(packed(b"<<" * (1000 * n))),
    "note-copies": lambda n: noted(*(replayed(notes={"blocks": [copy(k)]}) for k in range(n))),
    "note-one-key": lambda n: noted(replayed(notes={"blocks": [copy(k) for k in range(n)]})),
    "note-keys": lambda n: noted(
        replayed(notes={"blocks": [copy(k, str(k)) for k in range(n)]}),
        *[replayed(notes={"blocks": []})] * n,
    ),
    "note-clocks": lambda n: noted(
        replayed(notes={"blocks": [], "clocks": [{"name": str(k)} for k in range(n)]})
    ),
    "note-bills": lambda n: noted(
        *[replayed(notes={"size": {"model": "gpt-4o", "counted": 1, "billed": HUGE}})] * n
    ),
    "note-summaries": lambda n: noted(*[summary(digest="0", kept=HUGE, output=HUGE)] * n),
    "note-wrong-types": lambda n: noted(*[replayed(notes={"blocks": 1, "size": []})] * n),
    "replay-pauses": lambda n: noted(*[replayed(paused=True, notes={"blocks": []})] * n),
    "replay-wide-pause": lambda n: noted(
        *[replayed(paused=True, kept=wide(n // 100), notes={"blocks": []})] * 100
    ),
    "replay-spans": lambda n: noted(
        replayed("a" * n, items=[{"text": {"start": 0, "end": n}}] * n)
    ),
    "replay-huge-spans": lambda n: noted(
        replayed(items=[{"text": {"start": HUGE, "end": HUGE}}, "call", {"media": None}] * n)
    ),
    "replay-open-blocks": lambda n: noted(
        replayed(items=[{"opaque": {"block": {}, "asks": str(k)}} for k in range(n)])
    ),
}

# The kinds that must be refused, and what the refusal must say.
REFUSED = {
    "endless-event": "256 MiB",
    "endless-object": "256 MiB",
    "endless-data-lines": "256 MiB",
    "endless-frame": "damaged frame",
    "deep-event": "128",
    "deep-result": "128",
    "ticket-version": "not a ticket",
    "ticket-wrong-types": "not a ticket",
    "ticket-cut-short": "not a ticket",
}
