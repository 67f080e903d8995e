"""One request to a model, and reading its reply."""

from __future__ import annotations

from . import _native
from ._errors import Error, StaleTurnError
from ._results import Explanation, Repair, Reply, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
    from typing import Any


class Turn:
    """One request, ready to send: post `body`, or pass `kwargs` to the API's official client."""

    def __init__(
        self,
        native: _native.Turn,
        conversation: _native.Conversation | None = None,
        output_type: object = None,
    ) -> None:
        self._native, self._conversation, self._output_type = native, conversation, output_type
        #: The request as JSON.
        self.body: bytes = native.body()
        #: The reply, once it has been read or its stream has ended.
        self.reply: Reply | None = None

    @property
    def kwargs(self) -> dict[str, Any]:
        """The same request, as the official client's method takes it."""
        from binascii import a2b_base64

        arguments, blobs = map(loads, self._native.arguments())
        for *path, key in blobs:
            holder = arguments
            for step in path:
                holder = holder[step]
            holder[key] = a2b_base64(holder[key] + "==")
        return dict(arguments)

    @property
    def target(self) -> str:
        """The API that it is written for, such as `anthropic`."""
        return self._native.target()

    @property
    def url_path(self) -> str:
        """Where to post `body`, after the provider's host name."""
        return self._native.url_path()

    @property
    def headers(self) -> dict[str, str]:
        """The headers to post it with. Add your key."""
        return dict(self._native.headers())

    @property
    def ticket(self) -> dict[str, Any]:
        """What `read_reply` needs, for reading the reply somewhere else."""
        return dict(loads(self._native.ticket()))

    @property
    def metadata(self) -> dict[str, Any]:
        """What the build recorded, such as `budget`, and `purpose` if it asks for a summary."""
        return dict(loads(self._native.metadata()))

    @property
    def repairs(self) -> list[Repair]:
        """All that was removed, renamed or made up."""
        return [Repair(repair) for repair in self.metadata["repairs"]]

    def explain(self) -> Explanation:
        """What is in the prompt, and what put it there."""
        return Explanation(*self._native.explain())

    def read(self, reply: object) -> Reply:
        """Reads a whole reply: bytes, text, a dict or the client's object.

        A conversation's turn adds it to the history. Given the client's exception, it raises ours.
        """
        self.reply = _read(self._reading(), reply, self._output_type)
        return self.reply

    def stream(self, source: object) -> Stream:
        """Reads a reply from an iterable or an async one, of bytes or of the client's events."""
        return Stream(self, source)

    def _reading(self) -> _native.Reading:
        return _native.Reading(self._native, self._conversation)

    def __repr__(self) -> str:
        return f"Turn({self.target}, {len(self.body)} bytes, {len(self.repairs)} repairs)"


class Stream:
    """A reply's events, for `for` or `async for`. Once they end, `reply` has the whole of it."""

    def __init__(self, turn: Turn, source: Any) -> None:
        self._turn, self._reading = turn, turn._reading()
        _raise_if_failure(self._reading, source)
        # boto3 gives its events inside a dict.
        source = source.get("stream", [source]) if isinstance(source, dict) else source
        self._source: Any = [source] if isinstance(source, bytes | str) else source

    @property
    def reply(self) -> Reply:
        """The whole reply."""
        if self._turn.reply is None:
            raise StaleTurnError("the stream has not ended; go through its events first")
        return self._turn.reply

    def __iter__(self) -> Iterator[_native.Event]:
        push, pieces = self._reading.push, iter(self._source)
        try:
            for piece in pieces:
                yield from push(piece, False)
        except Exception as error:
            _raise_if_failure(self._reading, error)
            raise
        yield from self._finish()

    async def __aiter__(self) -> AsyncIterator[_native.Event]:
        push, pieces = self._reading.push, aiter(self._source)
        try:
            async for piece in pieces:
                for event in push(piece, False):
                    yield event
        except Exception as error:
            _raise_if_failure(self._reading, error)
            raise
        for event in self._finish():
            yield event

    def _finish(self) -> list[_native.Event]:
        events, reply = self._reading.finish()
        self._turn.reply = Reply(loads(reply), self._turn._output_type)
        return events

    def __repr__(self) -> str:
        return f"Stream({self._turn.reply or 'not ended'})"


def build(request: Mapping[str, Any] | Sequence[Any] | str | bytes, to: str | None = None) -> Turn:
    """Builds a request in any shape, as objects or as JSON text, for the API `to`.

    Without `to` that is the model's own. It gives the same body as `ce build --to`.
    """
    if not isinstance(request, dict):
        return Turn(_native.build(request, to))
    if "tools" in request:
        request = request | {"tools": as_tools(request["tools"])}
    return Turn(_native.build(request, to), None, request.get("response_format"))


def as_tools(tools: Any) -> object:
    """Among tools a class is one too. Anywhere else it is the shape of a reply."""
    if not (isinstance(tools, list | tuple) and any(isinstance(it, type) for it in tools)):
        return tools
    from ._schemas import tool

    return [tool(it) if isinstance(it, type) else it for it in tools]


def read_reply(ticket: Mapping[str, Any] | str | bytes, reply: object) -> Reply:
    """Reads a whole reply, or all of a stream, with the `ticket` of the turn that it answers."""
    return _read(_native.Reading.of_ticket(ticket), reply, None)


def _read(reading: _native.Reading, reply: object, output_type: object) -> Reply:
    _raise_if_failure(reading, reply)
    if hasattr(reply, "status_code") and hasattr(reply, "content"):  # An HTTP client's response.
        if reply.status_code >= 400:
            reading.fail(reply.status_code, "", reply.content)
        reply = reply.content
    reading.push(reply, True)
    return Reply(loads(reading.finish()[1]), output_type)


def _raise_if_failure(reading: _native.Reading, given: object) -> None:
    """A client's exception becomes ours. The caller's own, such as a `TypeError`, does not."""
    if not isinstance(given, BaseException):
        return
    is_own = type(given).__module__ == "builtins" and not isinstance(given, OSError)
    if is_own or isinstance(given, Error) or not isinstance(given, Exception):
        raise given
    from ._objects import failure

    try:
        reading.fail(*failure(given))
    except Error as ours:
        raise ours from given
