"""The package by itself. `CE` is the command that it must agree with."""

import dataclasses
import enum
import json
import os
import pickle
import subprocess
import sys
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Literal

import ce_engine
import mcp.types
import pydantic
import pytest
from ce_engine import Conversation, build, read_reply
from provider import TEXT

ROOT = Path(__file__).parents[3]
TARGETS = "openai-chat openai-responses anthropic gemini deepseek mistral bedrock".split()


def answer(**message):
    return {"choices": [{"message": message, "finish_reason": "stop"}]}


def chat_with(**fields):
    chat = Conversation("gpt-4o", to="openai-chat", **fields)
    chat.user("Go.")
    return chat


@pytest.mark.parametrize("path", sorted(ROOT.glob("fixtures/*.json")), ids=lambda it: it.stem)
def test_it_gives_the_same_bytes_as_the_command(path):
    for target in TARGETS:
        command = [os.environ.get("CE", "ce"), "build", "--to", target, path]
        expected = subprocess.run(command, capture_output=True, check=False)
        for request in (path.read_bytes(), json.loads(path.read_bytes())):
            if expected.returncode:
                pytest.raises(ce_engine.Error, build, request, target)
            else:
                assert build(request, to=target).body == expected.stdout.rstrip()


def test_the_body_can_be_posted_and_its_bytes_streamed(server):
    turn = build(
        {"model": "claude-haiku-4-5", "stream": True, "messages": [], "system": "call00001"}
    )
    request = urllib.request.Request(server.url + turn.url_path, turn.body, turn.headers)
    with urllib.request.urlopen(request) as response:
        body = response.read()
    stream = turn.stream(body[at : at + 7] for at in range(0, len(body), 7))
    assert repr(list(stream)[-1]) == 'Event(text, "is 42 ✓")'
    assert stream.reply.text == TEXT and read_reply(turn.ticket, body) == stream.reply


class Unit(enum.Enum):
    METRE = "m"


class Port(pydantic.BaseModel):
    name: str
    unit: Unit = Unit.METRE


@dataclasses.dataclass
class Span:
    days: list[list[int]]
    exact: bool = False


def tides(port: Port, span: Span, kind: Annotated[Literal["high", "low"] | None, "Which."] = None):
    """Tide times."""


def test_a_tool_is_a_dict_an_mcp_object_or_a_function():
    listed = mcp.types.Tool(name="listed", inputSchema={"type": "object"})
    body = json.loads(chat_with(tools=({"name": "plain"}, listed, tides)).prepare().body)
    tools = {it["function"]["name"]: it["function"] for it in body["tools"]}
    assert list(tools) == ["listed", "plain", "tides", "recall"]
    schema = tools["tides"]["parameters"]
    assert (tools["tides"]["description"], schema["required"]) == ("Tide times.", ["port", "span"])
    assert schema["$defs"]["Unit"]["enum"] == ["m"]
    days = {"type": "array", "items": {"type": "array", "items": {"type": "integer"}}}
    assert schema["properties"]["span"]["properties"]["days"] == days
    kinds = [{"type": "string", "enum": ["high", "low"]}, {"type": "null"}]
    assert schema["properties"]["kind"] == {"anyOf": kinds, "description": "Which."}


def test_structured_output_is_a_pydantic_model():
    turn = chat_with(response_format=Port).prepare()
    assert turn.kwargs["response_format"]["json_schema"]["name"] == "Port"
    assert turn.read(answer(content='{"name": "Alta"}')).parsed == Port(name="Alta")


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (mcp.types.CallToolResult(content=[mcp.types.TextContent(type="text", text="a")]), "a"),
        (ValueError("No."), "Error:\nValueError: No."),
        (
            {"n": -(10**30), 1: (Path("a"), b"a", float("nan"))},
            f'{{"n":-{10**30},"1":["a","YQ==",null]}}',
        ),
        (Span([[1]]), '{"days":[[1]],"exact":false}'),
        (Port(name="Alta"), '{"name":"Alta","unit":"m"}'),
    ],
)
def test_a_result_is_any_object(output, expected):
    chat = chat_with(tools=[{"name": "f"}])
    call = {"id": "c", "function": {"name": "f", "arguments": "{}"}}
    chat.result(chat.prepare().read(answer(tool_calls=[call])).calls[0], output)
    content = chat.prepare().kwargs["messages"][-1]["content"]
    assert (
        content if isinstance(content, str) else "\n".join(it["text"] for it in content)
    ) == expected


def test_fields_are_attributes_and_all_is_saved():
    chat = chat_with(budget={"context_window": 9000}, now="2027-01-02")
    chat.max_tokens = 99
    assert (chat.max_tokens, chat.budget["contextWindow"], chat.layout) == (99, 9000, "cache")
    for copy in (Conversation.from_json(chat.to_json()), pickle.loads(pickle.dumps(chat))):
        assert copy.prepare().body == chat.prepare().body
    assert repr(chat) == "Conversation('gpt-4o', to='openai-chat', 1 messages)"
    assert not hasattr(chat, "sytem")


def test_bad_input_has_an_error_of_its_kind():
    loop = []
    loop.append(loop)
    for fields in ({"sytem": ""}, {"layout": 1}, {"extensions": loop}, {"tools": [object()]}):
        pytest.raises(ce_engine.RequestError, chat_with, **fields)
    pytest.raises(ce_engine.OverBudgetError, chat_with(budget={"contextWindow": 9}).prepare)
    pytest.raises(ce_engine.LossError, chat_with(fail_on_loss=True, stop=list("abcde")).prepare)
    chat = chat_with(system="half \ud83d")
    turn = chat.prepare()
    pytest.raises(ce_engine.UnreadableReplyError, turn.read, b"<html>")
    pytest.raises(ce_engine.RetryableError, turn.read, ConnectionResetError())
    turn.read(answer(content="a"))
    pytest.raises(ce_engine.StaleTurnError, turn.read, answer(content="a"))
    with pytest.warns(UserWarning, match="window"):
        Conversation("local").prepare()


def test_an_explanation_keeps_markup_as_text():
    explanation = chat_with(system="<script>").prepare().explain()
    assert "<script>" in str(explanation) and "\x1b" not in str(explanation)
    assert "&amp;lt;script" in explanation._repr_html_()


def test_threads_can_share_a_conversation():
    chat = chat_with()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (chat.user("word " * 20_000), chat.prepare()), range(20)))
    assert len(chat.messages) == 21


def test_importing_it_imports_nothing_slow():
    script = "import ce_engine, sys; print({'json', 'typing', 'pydantic'} & set(sys.modules))"
    path = {"PYTHONPATH": str(Path(ce_engine.__file__).parents[1])}
    assert subprocess.check_output([sys.executable, "-S", "-c", script], env=path) == b"set()\n"
