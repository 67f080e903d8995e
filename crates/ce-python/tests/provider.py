"""A stand-in for every API, on loopback. Run by itself, it prints its address.

It calls a tool until the history has a result, and then answers. A question of `overflow`, `busy`
or `denied` gets that error. `GET /` gives the last request.
"""

import json
import struct
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TEXT = "It is 42 ✓"
SIGNATURE = "c2ln+/8="
ERRORS = {
    "overflow": (400, "prompt is too long: 9000 tokens > 2000 maximum"),
    "busy": (503, "No capacity."),
    "denied": (401, "Bad key."),
}


def halves(text):
    return [text[:3], text[3:]]


def chat(call):
    head = {"id": "r1", "created": 1, "model": "m"}
    usage = {"usage": {"prompt_tokens": 9, "completion_tokens": 5, "total_tokens": 14}}
    message, reason = {"role": "assistant", "content": TEXT}, "stop"
    deltas = [{"content": half} for half in halves(TEXT)]
    if call:
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        calls = [{"index": 0, "id": "call00001", "type": "function", "function": function}]
        message, reason = {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"
        deltas = [message]
    choice = {"index": 0, "message": message, "finish_reason": reason}
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": reason})
    events = [head | {"object": "chat.completion.chunk", "choices": [it]} for it in choices]
    events[-1] |= usage
    return head | usage | {"object": "chat.completion", "choices": [choice]}, events


def responses(call):
    part = {"type": "output_text", "text": TEXT, "annotations": []}
    item = {"type": "message", "id": "msg_1", "role": "assistant", "content": [part]}
    if call:
        item = {"type": "function_call", "call_id": "call00001", "name": call[0]}
        item["arguments"] = json.dumps(call[1])
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE}
    whole = {"id": "r1", "object": "response", "status": "completed", "output": [thought, item]}
    whole["usage"] = {"input_tokens": 9, "output_tokens": 5}
    events = [{"type": "response.created", "response": whole | {"output": [], "status": "queued"}}]
    for at, it in enumerate(whole["output"]):
        events.append({"type": "response.output_item.done", "output_index": at, "item": it})
    return whole, [*events, {"type": "response.completed", "response": whole}]


def anthropic(call):
    block = {"type": "text", "text": TEXT}
    start, kind, key, text = block | {"text": ""}, "text_delta", "text", TEXT
    if call:
        block = {"type": "tool_use", "id": "call00001", "name": call[0], "input": call[1]}
        start, kind, key = block | {"input": {}}, "input_json_delta", "partial_json"
        text = json.dumps(call[1])
    thought = {"type": "thinking", "thinking": "Hm.", "signature": SIGNATURE}
    usage, reason = {"input_tokens": 9, "output_tokens": 5}, "tool_use" if call else "end_turn"
    head = {"id": "r1", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    deltas = [{"type": kind, key: half} for half in halves(text)]
    return head | {"content": [thought, block], "stop_reason": reason}, [
        {"type": "message_start", "message": head | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": thought},
        {"type": "content_block_stop", "index": 0},
        {"type": "content_block_start", "index": 1, "content_block": start},
        *({"type": "content_block_delta", "index": 1, "delta": it} for it in deltas),
        {"type": "content_block_stop", "index": 1},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def gemini(call):
    def chunk(parts, **rest):
        return {"candidates": [{"content": {"role": "model", "parts": parts}, **rest}]}

    parts = [{"text": half} for half in halves(TEXT)]
    if call:
        function = {"name": call[0], "args": call[1]}
        parts = [{"functionCall": function, "thoughtSignature": SIGNATURE}]
    usage = {"usageMetadata": {"promptTokenCount": 9, "candidatesTokenCount": 5}}
    events = [*(chunk([it]) for it in parts[:-1]), chunk(parts[-1:], finishReason="STOP") | usage]
    return chunk(parts, finishReason="STOP") | usage, events


def bedrock(call):
    thought = {"reasoningContent": {"redactedContent": SIGNATURE}}
    block, starts, deltas = {"text": TEXT}, [], [{"text": half} for half in halves(TEXT)]
    if call:
        use = {"toolUseId": "call00001", "name": call[0]}
        block, starts = {"toolUse": use | {"input": call[1]}}, [{"toolUse": use}]
        deltas = [{"toolUse": {"input": half}} for half in halves(json.dumps(call[1]))]
    end = {"stopReason": "tool_use" if call else "end_turn"}
    usage = {"usage": {"inputTokens": 9, "outputTokens": 5, "totalTokens": 14}}
    message = {"role": "assistant", "content": [thought, block]}
    return {"output": {"message": message}} | end | usage, [
        {"messageStart": {"role": "assistant"}},
        {"contentBlockDelta": {"contentBlockIndex": 0, "delta": thought}},
        *({"contentBlockStart": {"contentBlockIndex": 1, "start": it}} for it in starts),
        *({"contentBlockDelta": {"contentBlockIndex": 1, "delta": it}} for it in deltas),
        {"contentBlockStop": {"contentBlockIndex": 1}},
        {"messageStop": end},
        {"metadata": usage},
    ]


def as_sse(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


def as_frame(event):
    [(name, payload)] = event.items()
    headers, payload = b"", json.dumps(payload).encode()
    for key, value in [(b":message-type", b"event"), (b":event-type", name.encode())]:
        headers += bytes([len(key)]) + key + struct.pack(">BH", 7, len(value)) + value
    lengths = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))


APIS = {
    "/chat/": chat,
    "/responses": responses,
    "/messages": anthropic,
    "enerateContent": gemini,
    "/converse": bedrock,
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, json.dumps(self.server.last).encode())

    def do_POST(self):
        text = self.rfile.read(int(self.headers["content-length"])).decode()
        body = json.loads(text)
        self.server.last = {"path": self.path, "body": body}
        api = next(api for part, api in APIS.items() if part in self.path)
        for word, (status, message) in ERRORS.items():
            if f'"{word}"' in text:
                error = {"message": message}
                error = error if api is bedrock else {"error": error}
                return self.answer(status, json.dumps(error).encode())
        has_result = "call00001" in text or "functionResponse" in text
        listing = "list_allowed_directories"
        call = (listing, {}) if listing in text else ("add", {"a": 2, "b_value": 40})
        whole, events = api(None if has_result else call)
        if api is bedrock and self.path.endswith("-stream"):
            frames = b"".join(map(as_frame, events))
            return self.answer(200, frames, "application/vnd.amazon.eventstream")
        if body.get("stream") or "alt=sse" in self.path:
            return self.answer(200, b"".join(map(as_sse, events)), "text/event-stream")
        return self.answer(200, json.dumps(whole).encode())

    def answer(self, status, body, kind="application/json"):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def serve():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


if __name__ == "__main__":
    print(serve().url, flush=True)
    threading.Event().wait()
