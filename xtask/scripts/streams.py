"""Streams of one call, whose arguments arrive in any number of events."""

import json
from collections.abc import Callable
from typing import Any

Event = dict[str, Any]


def chat(pieces: list[str]) -> list[Event]:
    def chunk(function: Event, reason: str | None = None) -> Event:
        delta = {"tool_calls": [{"index": 0, "function": function}]}
        choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": reason}
        return {
            "id": "chatcmpl-1",
            "object": "chat.completion.chunk",
            "model": "m",
            "choices": [choice],
        }

    return [
        chunk({"name": "write"}),
        *(chunk({"arguments": it}) for it in pieces),
        chunk({}, "tool_calls"),
    ]


def responses(pieces: list[str]) -> list[Event]:
    item = {"type": "function_call", "call_id": "c", "name": "write"}
    delta = {"type": "response.function_call_arguments.delta", "item_id": "fc_1", "output_index": 0}
    whole = {"status": "completed", "output": [item | {"arguments": "".join(pieces)}]}
    return [
        {"type": "response.output_item.added", "output_index": 0, "item": item},
        *(delta | {"delta": it} for it in pieces),
        {"type": "response.completed", "response": whole},
    ]


def anthropic(pieces: list[str]) -> list[Event]:
    block = {"type": "tool_use", "id": "c", "name": "write"}
    deltas = ({"type": "input_json_delta", "partial_json": it} for it in pieces)
    return [
        {"type": "content_block_start", "index": 0, "content_block": block},
        *({"type": "content_block_delta", "index": 0, "delta": it} for it in deltas),
        {"type": "message_stop"},
    ]


def gemini(pieces: list[str]) -> list[Event]:
    calls: list[Event] = [{"name": "write"}]
    calls += [{"partialArgs": [{"jsonPath": "$.text", "stringValue": it}]} for it in pieces]
    parts = ({"functionCall": call | {"willContinue": True}} for call in calls)
    chunks: list[Event] = [{"candidates": [{"content": {"parts": [part]}}]} for part in parts]
    return [*chunks, {"candidates": [{"finishReason": "STOP"}]}]


def bedrock(pieces: list[str]) -> list[Event]:
    return [
        {"contentBlockStart": {"start": {"toolUse": {"toolUseId": "c", "name": "write"}}}},
        *({"contentBlockDelta": {"delta": {"toolUse": {"input": it}}}} for it in pieces),
        {"messageStop": {"stopReason": "tool_use"}},
    ]


STREAMS: dict[str, Callable[[list[str]], list[Event]]] = {
    "openai-chat": chat,
    "openai-responses": responses,
    "anthropic": anthropic,
    "gemini": gemini,
    "bedrock": bedrock,
}


def stream_of_a_call(target: str, count: int) -> str:
    pieces = ['{"text":"', *(f"w{number} " for number in range(count)), '"}']
    return "".join(f"data: {json.dumps(event)}\n\n" for event in STREAMS[target](pieces))
