"""A request and its history, held between calls."""

from __future__ import annotations

from . import _native
from ._errors import RequestError
from ._results import Call, loads
from ._turn import Turn, as_tools

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike
    from typing import Any

    State = tuple[bytes, str | PathLike[str] | None, object]


class Conversation:
    """A request and its history, parsed once.

    Every field of a request is a keyword and an attribute, in `snake_case`: `system`, `tools`,
    `max_tokens`, `budget`, `compaction` and so on. `to` names the API, which is else the model's
    own. A tool is a dict, an MCP tool or a typed function, and `response_format` may be a pydantic
    model. `tokenizer` is the path of a local model's `tokenizer.json`.

    By default it has the cache layout, a budget of the model's window, and `recall`.
    """

    __slots__ = ("_native", "_output_type", "_tokenizer")
    _native: _native.Conversation
    _output_type: object
    _tokenizer: str | PathLike[str] | None

    def __init__(
        self, model: str, *, tokenizer: str | PathLike[str] | None = None, **fields: Any
    ) -> None:
        self.__setstate__((b"[]", tokenizer, None))
        self.set(model=model, **fields)

    @classmethod
    def from_json(
        cls, saved: str | bytes, *, tokenizer: str | PathLike[str] | None = None, **fields: Any
    ) -> Conversation:
        """Loads what `to_json` saved, or a request in any other shape, and then sets `fields`."""
        chat = cls.__new__(cls)
        chat.__setstate__((saved.encode() if isinstance(saved, str) else saved, tokenizer, None))
        chat.set(**fields)
        return chat

    def to_json(self) -> str:
        """The whole conversation, as a request."""
        return self._native.to_json()

    def set(self, **fields: Any) -> None:
        """Sets fields of the request. `None` gives one its default."""
        for name, value in fields.items():
            self._native.set(name, as_tools(value) if name == "tools" else value)
            if name in ("response_format", "responseFormat"):
                self._output_type = value

    def user(self, content: object, *, pinned: bool = False) -> None:
        """Adds the user's text, or list of parts. No limit ever cuts a `pinned` message."""
        if isinstance(content, str):
            self._native.user(content, bool(pinned))
        else:
            message = {"role": "user", "content": _decoded(content)}
            self.extend([message | ({"pinned": True} if pinned else {})])

    def result(
        self, call: Call | str, output: object, *, error: bool = False, pinned: bool = False
    ) -> None:
        """Adds what a call gave: text, an MCP result or other JSON. An exception is a failure."""
        if isinstance(output, BaseException):
            output, error = f"{type(output).__name__}: {output}", True
        self._native.result(
            call if isinstance(call, str) else call.id, _decoded(output), error, pinned
        )

    def extend(self, messages: Iterable[object]) -> None:
        """Adds messages in any shape."""
        self._native.extend([messages] if isinstance(messages, dict) else list(messages))

    def prepare(self, *, stream: bool = False) -> Turn:
        """Builds the next request. With `stream`, it asks for its reply as a stream."""
        native = self._native.prepare(stream)
        if warning := native.warning():
            import warnings

            warnings.warn(warning, stacklevel=2)
        return Turn(native, self._native, self._output_type)

    @property
    def target(self) -> str:
        """The API that requests are written for."""
        return self._native.target()

    def __getattr__(self, name: str) -> Any:
        """A copy of a field of the request."""
        if name[0] == "_":
            raise AttributeError(name)
        try:
            return loads(self._native.get(name))
        except RequestError as error:
            raise AttributeError(str(error)) from None

    def __setattr__(self, name: str, value: Any) -> None:
        if name[0] == "_":
            object.__setattr__(self, name, value)
        else:
            self.set(**{name: value})

    def __getstate__(self) -> State:
        return self.to_json().encode(), self._tokenizer, self._output_type

    def __setstate__(self, state: State) -> None:
        saved, self._tokenizer, self._output_type = state
        self._native = _native.Conversation(saved, self._tokenizer)

    def __repr__(self) -> str:
        return f"Conversation({self.model!r}, to={self.target!r}, {len(self._native)} messages)"


def _decoded(content: object) -> object:
    """Bytes by themselves, such as a command's output, are text. Within a part they are data."""
    return content.decode(errors="replace") if isinstance(content, bytes | bytearray) else content
