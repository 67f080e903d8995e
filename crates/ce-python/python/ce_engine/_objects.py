"""Objects that JSON has no form for. No library is imported: each is known by its methods."""

import dataclasses
import datetime
import decimal
import enum
import os
import types
import uuid
from collections.abc import Mapping
from typing import Any

from ._errors import RequestError
from ._schemas import response_format, tool


def plain(value: Any) -> object:
    """A simpler value that means the same."""
    if isinstance(value, types.GenericAlias):
        raise RequestError(f"`{value}` is no object; make it a field of a model")
    if isinstance(value, type):
        return response_format(value)
    if hasattr(value, "model_dump"):
        # The defaults of an SDK's reply were never sent. Those of MCP's blocks say what they are.
        is_reply = is_of_an_sdk(value)
        dumped = value.model_dump(
            mode="json", by_alias=True, exclude_unset=is_reply, warnings=False
        )
        # Mistral's client wraps each event.
        return dumped["data"] if type(value).__name__ == "CompletionEvent" else dumped
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    for kinds, convert in _CONVERSIONS:
        if isinstance(value, kinds):
            return convert(value)
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers.
        return value.tolist()
    if callable(value):
        return tool(value)
    raise RequestError(f"a `{type(value).__name__}` has no JSON form")


def is_of_an_sdk(value: object) -> bool:
    return type(value).__module__.split(".")[0] in ("anthropic", "google", "mistralai", "openai")


def failure(error: BaseException) -> tuple[int | None, str, object]:
    """Of a client's exception: the HTTP status, its types' names, and what the provider said."""
    response: Any = getattr(error, "response", None)
    if isinstance(response, dict):  # botocore
        status = response.get("ResponseMetadata", {}).get("HTTPStatusCode")
        return status, type(error).__name__, response
    holders = [(error, "status_code"), (error, "code"), (response, "status_code")]
    codes = (getattr(holder, name, None) for holder, name in holders)
    status = next((code for code in codes if isinstance(code, int) and 100 <= code < 600), None)
    body = getattr(error, "body", None) or getattr(error, "details", None) or _said(error)
    names = " ".join(kind.__name__ for kind in type(error).__mro__)
    return status, names, body if isinstance(body, dict | str | bytes) else str(error)


def _said(error: Any) -> object:
    """The body that a plain HTTP client's exception came with, if it can still be read."""
    try:
        return error.read() if hasattr(error, "read") else error.response.text or None
    except (AttributeError, OSError, RuntimeError):
        return None


_CONVERSIONS: list[tuple[Any, Any]] = [
    (enum.Enum, lambda member: member.value),
    (Mapping, dict),
    ((tuple, set, frozenset, range), list),
    ((bytearray, memoryview), bytes),
    (int, int),
    ((datetime.date, datetime.time), lambda moment: moment.isoformat()),
    (os.PathLike, os.fspath),
    ((decimal.Decimal, uuid.UUID), str),
]
