"""An agent with an MCP server's tools, which streams, summarises, and resumes from chat.json.

    pip install openai mcp
    python agent.py BASE_URL MODEL FOLDER "What is in the folder?"

It can read and change all that is in FOLDER. `API_KEY` is sent as the key, and `WINDOW` gives the
context window of a local server.
"""

import asyncio
import os
import sys
from pathlib import Path

from ce_engine import Conversation
from mcp import Client, StdioServerParameters
from openai import AsyncOpenAI

SAVED = Path("chat.json")
MOST_STEPS = 20


def show(text: str) -> None:
    """A model's text must not steer the terminal."""
    print("".join(c for c in text if c.isprintable() or c in "\n\t"), end="", flush=True)


async def main(base_url: str, model: str, folder: str, question: str) -> None:
    api = AsyncOpenAI(base_url=base_url, api_key=os.environ.get("API_KEY", "none"))
    server = ["-y", "@modelcontextprotocol/server-filesystem", folder]
    async with Client(StdioServerParameters(command="npx", args=server)) as files:
        chat = Conversation.from_json(SAVED.read_bytes()) if SAVED.exists() else Conversation(model)
        chat.set(
            model=model,
            to="openai-chat",
            system=f"You work in the folder {Path(folder).resolve()}.",
            tools=(await files.list_tools()).tools,
            budget={"contextWindow": os.environ.get("WINDOW")},
            compaction={},
            max_tokens=1000,
        )
        chat.user(question)
        for step in range(1, MOST_STEPS + 1):
            chat.force_finish = step == MOST_STEPS
            turn = chat.prepare(stream=True)
            stream = turn.stream(await api.chat.completions.create(**turn.kwargs))
            async for event in stream:
                show(f"\n> {event.name} " if event.type == "call" else event.text)
            show("\n")
            for call in stream.reply.calls:
                chat.result(call, await files.call_tool(call.name, call.arguments))
            SAVED.write_text(chat.to_json(), encoding="utf-8")
            if stream.reply.done:
                break


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    asyncio.run(main(*sys.argv[1:]))
