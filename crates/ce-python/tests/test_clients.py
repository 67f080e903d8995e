"""The official clients take `kwargs` as it is, and their own objects are read back."""

import asyncio
import inspect
import json

import anthropic
import boto3
import botocore.config
import ce_engine
import openai
import pytest
from google import genai
from mistralai.client import Mistral
from provider import SIGNATURE, TEXT

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGPYmKoEAAMDATn8OudIAAAAAElFTkSuQmCC"
MODELS = {
    "openai-chat": "gpt-4o",
    "openai-responses": "gpt-5.5",
    "anthropic": "claude-sonnet-4-6",
    "gemini": "gemini-3-pro",
    "deepseek": "deepseek-flash",
    "mistral": "mistral-medium-latest",
    "bedrock": "us.anthropic.claude-sonnet-4-6",
}


def add(a: int, b_value: int) -> int:
    """Add two numbers."""
    return a + b_value


def method(target, url, stream, is_async):
    options = {"api_key": "test", "max_retries": 0}
    if target == "anthropic":
        client = anthropic.AsyncAnthropic if is_async else anthropic.Anthropic
        return client(base_url=url, **options).messages.create
    if target == "gemini":
        client = genai.Client(
            api_key="test", http_options={"base_url": url, "api_version": "v1beta"}
        )
        name = "generate_content_stream" if stream else "generate_content"
        return lambda **kwargs: getattr((client.aio if is_async else client).models, name)(**kwargs)
    if target == "mistral":
        client = Mistral(api_key="test", server_url=url)
        name = ("stream" if stream else "complete") + ("_async" if is_async else "")
        return lambda **kwargs: getattr(client.chat, name)(**kwargs)
    if target == "bedrock":
        keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
        config = botocore.config.Config(retries={"total_max_attempts": 1})
        client = boto3.client(
            "bedrock-runtime", "us-east-1", endpoint_url=url, config=config, **keys
        )
        return client.converse_stream if stream else client.converse
    client = (openai.AsyncOpenAI if is_async else openai.OpenAI)(base_url=f"{url}/v1", **options)
    return (client.responses if target == "openai-responses" else client.chat.completions).create


async def ask(turn, call, stream):
    answer = call(**turn.kwargs)
    is_async = inspect.isawaitable(answer)
    answer = await answer if is_async else answer
    if not stream:
        return turn.read(answer)
    events = [it async for it in turn.stream(answer)] if is_async else list(turn.stream(answer))
    assert "".join(it.text for it in events if it.type == "text") == turn.reply.text
    assert [it.name for it in events if it.type == "call"] == [it.name for it in turn.reply.calls]
    return turn.reply


def meaning(value):
    """What a client leaves alone: it may respell keys and base64, and add defaults."""
    if isinstance(value, dict):
        items = ((key.replace("_", "").lower(), it) for key, it in value.items())
        added = [("role", "user"), ("stream", False), ("prefix", False), ("index", 0)]
        return {key: meaning(it) for key, it in items if (key, it) not in added and it is not None}
    if isinstance(value, list):
        return [meaning(it) for it in value]
    return value.replace("-", "+").replace("_", "/") if isinstance(value, str) else value


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("target", MODELS)
def test_a_tool_loop(server, target, stream, is_async):
    async def loop():
        call = method(target, server.url, stream, is_async)
        fields = {"system": "Be brief.", "tools": [add], "temperature": 0.5, "max_tokens": 2000}
        chat = ce_engine.Conversation(MODELS[target], to=target, **fields)
        image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PNG}"}}
        chat.user([{"type": "text", "text": "What is 2 + 40?"}, image])
        for is_last in (False, True):
            turn = chat.prepare(stream=stream)
            reply = await ask(turn, call, stream)
            assert server.last["path"] == turn.url_path
            assert meaning(server.last["body"]) == meaning(json.loads(turn.body))
            assert (reply.done, reply.usage.input_tokens) == (is_last, 9)
            for each in reply.calls:
                chat.result(each, add(**each.arguments))
        assert reply.text == TEXT and "42" in json.dumps(server.last["body"])
        if target not in ("openai-chat", "deepseek", "mistral"):
            assert meaning(SIGNATURE) in meaning(turn.body.decode())

    asyncio.run(loop())


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("target", MODELS)
@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("overflow", ce_engine.ContextOverflowError),
        ("busy", ce_engine.RetryableError),
        ("denied", ce_engine.ProviderError),
    ],
)
def test_a_clients_exception_becomes_ours(server, target, stream, question, kind):
    chat = ce_engine.Conversation(MODELS[target], to=target)
    chat.user(question)
    turn, call = chat.prepare(stream=stream), method(target, server.url, stream, False)
    try:
        answer = call(**turn.kwargs)
    except Exception as error:
        answer = error
    with pytest.raises(kind) as raised:
        list(turn.stream(answer)) if stream else turn.read(answer)
    assert raised.value.__cause__ and len(chat.messages) == 1
    if question == "overflow":
        assert (raised.value.tokens, raised.value.limit) == (9000, 2000)
