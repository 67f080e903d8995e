"""What the engine gives back."""

from __future__ import annotations

# `typing`, `json` and `dataclasses` each take longer to import than all of this package.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def loads(text: str) -> Any:
    import json

    return json.loads(text)


class _Record:
    def __repr__(self) -> str:
        import reprlib

        shown = (f"{key}={reprlib.repr(it)}" for key, it in vars(self).items() if key[0] != "_")
        return f"{type(self).__name__}({', '.join(shown)})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)


class Call(_Record):
    """A call that is whole, and of a tool that was offered. Run it, and give back its result."""

    def __init__(self, json: dict[str, Any]) -> None:
        self.id: str = json["id"]
        self.name: str = json["apiName"]
        self.arguments: dict[str, Any] = json["arguments"]
        #: The manifest that has the tool, if one does.
        self.identifier: str | None = json.get("identifier")


class Repair(_Record):
    """Something that was removed, renamed or made up."""

    def __init__(self, json: dict[str, Any]) -> None:
        self.kind: str = json["kind"]
        self.detail: str = json["detail"]
        self.message_id: str | None = json.get("messageId")

    def __repr__(self) -> str:
        return f"Repair({self.kind}: {self.detail!r})"


class Usage(_Record):
    """The tokens that were billed."""

    def __init__(self, json: dict[str, Any]) -> None:
        #: The whole prompt, with what was read from and written to the cache.
        self.input_tokens: int = json["inputTokens"]
        self.cached_tokens: int = json["cachedTokens"]
        self.cache_write_tokens: int = json["cacheWriteTokens"]
        #: The whole reply, with its reasoning.
        self.output_tokens: int = json["outputTokens"]
        self.reasoning_tokens: int = json["reasoningTokens"]
        #: In US dollars, where the model's prices are known.
        self.cost: float | None = json.get("cost")


class Reply(_Record):
    """A model's reply."""

    def __init__(self, json: dict[str, Any], output_type: Any = None) -> None:
        self.text: str = json["text"]
        self.reasoning: str = json["reasoning"]
        self.calls = [Call(call) for call in json["calls"]]
        #: False while the model has more to do: give the calls' results, and call it again.
        self.done: bool = json["done"]
        #: `stop`, `tool_calls`, `length`, `refusal`, `paused`, `interrupted` or `other`.
        self.finish_reason: str = json["finishReason"]
        #: The provider's own words for that.
        self.detail: str = json.get("detail", "")
        self.usage = Usage(json["usage"])
        #: The calls that must not run. The model has been told why.
        self.rejected: list[dict[str, Any]] = json["rejected"]
        self.repairs = [Repair(repair) for repair in json["repairs"]]
        #: The rows to store. A conversation has stored them already.
        self.messages: list[dict[str, Any]] = json["messages"]
        self._output_type = output_type

    @property
    def parsed(self) -> Any:
        """The text as JSON, or as an instance if `response_format` is a pydantic model."""
        # A model that was given the schema as an instruction may answer in a code block.
        text = self.text.strip().removeprefix("```json").removeprefix("```").removesuffix("```")
        return getattr(self._output_type, "model_validate_json", loads)(text)

    def __repr__(self) -> str:
        import reprlib

        calls = f", calls={self.calls!r}" if self.calls else ""
        return f"Reply({reprlib.repr(self.text)}{calls}, {self.finish_reason}, done={self.done})"


class Explanation:
    """A prompt, piece by piece. Print it for tables; a notebook shows it as a page."""

    def __init__(self, json: str, tables: str, html: str) -> None:
        #: The same as `ce explain --json` prints.
        self.data: dict[str, Any] = loads(json)
        self.total_tokens: int = self.data["totalTokens"]
        self.segments: list[dict[str, Any]] = self.data["segments"]
        #: A whole web page, with no script.
        self.html = html
        self._tables = tables

    def __str__(self) -> str:
        return self._tables

    def __repr__(self) -> str:
        return f"Explanation({self.total_tokens} tokens in {len(self.segments)} segments)"

    def _repr_html_(self) -> str:
        from html import escape

        # In a frame, its styles leave the notebook alone.
        style = "width:100%;height:36rem;border:0"
        return f'<iframe sandbox style="{style}" srcdoc="{escape(self.html)}"></iframe>'
