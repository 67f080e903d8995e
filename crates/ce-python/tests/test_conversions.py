"""What users hand over in place of JSON."""

from __future__ import annotations

import functools
import json
import pickle
from typing import Annotated, Generic, NewType, NotRequired, TypedDict, TypeVar

import ce_engine
import httpx2
import pytest
from ce_engine import Conversation
from pydantic import BaseModel, Field

Id = NewType("Id", int)
T = TypeVar("T")
ANSWER = {
    "choices": [{"message": {"content": '```json\n{"kids": []}\n```'}, "finish_reason": "stop"}]
}


class Options(TypedDict):
    a: int
    b: NotRequired[int]


class Tree(BaseModel):
    """A tree."""

    kids: list[Tree]


class Page(BaseModel, Generic[T]):
    rows: list[T]


def find(
    key: str,
    id: Id,
    options: Options,
    n: Annotated[int, Field(ge=1)] = 1,
    q: str = Field(description="Why"),
) -> Missing:  # noqa: F821
    """Finds."""


def asked(**fields):
    chat = Conversation("gpt-4o", to="openai-chat", **fields)
    chat.user(b"hi")
    return chat


def test_functions_and_classes_are_tools():
    first, second = (
        it["function"] for it in asked(tools=[functools.partial(find, key="k"), Tree]).tools
    )
    assert (first["name"], first["description"]) == ("find", "Finds.")
    assert first["parameters"]["required"] == ["id", "options", "q"]
    found = first["parameters"]["properties"]
    assert found.pop("options")["required"] == ["a"]
    assert found == {
        "id": {"type": "integer"},
        "n": {"type": "integer", "minimum": 1},
        "q": {"type": "string", "description": "Why"},
    }
    assert (second["name"], second["parameters"]["required"]) == ("Tree", ["kids"])


def test_a_reply_has_its_shape():
    assert asked(response_format=Page[int]).response_format["json_schema"]["name"] == "Page_int_"
    chat = pickle.loads(pickle.dumps(asked(response_format=Tree)))
    request = {"model": "local", "messages": chat.messages, "response_format": Tree}
    for turn in (chat.prepare(), ce_engine.build(request)):
        assert json.loads(turn.body)["response_format"]["json_schema"]["schema"]["type"] == "object"
        assert turn.read(httpx2.Response(200, json=ANSWER)).parsed == Tree(kids=[])


def test_bytes_by_themselves_are_text():
    chat = asked()
    chat.result("a", b"hello\n")
    assert [it["content"] for it in chat.messages] == ["hi", "hello\n"]


def test_a_plain_clients_failures():
    request = httpx2.Request("POST", "http://127.0.0.1")
    response = httpx2.Response(
        400, json={"error": {"message": "prompt is too long"}}, request=request
    )
    for given, kind in [
        (response, ce_engine.ContextOverflowError),
        (
            httpx2.HTTPStatusError("400", request=request, response=response),
            ce_engine.ContextOverflowError,
        ),
        (httpx2.RemoteProtocolError("peer closed"), ce_engine.RetryableError),
        (TypeError("the caller's own"), TypeError),
    ]:
        with pytest.raises(kind):
            asked().prepare().read(given)
