"""JSON Schemas from Python's type annotations."""

import dataclasses
import enum
import inspect
import types
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ._errors import RequestError

Json = dict[str, Any]

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


def tool(function: Callable[..., object]) -> Json:
    """A function as a tool, with its docstring as the description."""
    name = getattr(function, "__name__", "")
    if not name.isidentifier():
        raise RequestError("a function that is a tool needs a name; define it with `def`")
    parameters = inspect.signature(function).parameters.values()
    named = [it for it in parameters if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)]
    hints = typing.get_type_hints(function, include_extras=True)
    writer = _Writer()
    schema = writer.members(
        {it.name: hints.get(it.name, Any) for it in named},
        [it.name for it in named if it.default is it.empty],
    )
    description = inspect.getdoc(function)
    return {"name": name, "description": description, "parameters": writer.whole(schema)}


def response_format(model: type) -> Json:
    """A pydantic model, a dataclass or a `TypedDict` as the shape of a reply."""
    writer = _Writer()
    schema = writer.whole(writer.schema(model))
    return {"type": "json_schema", "json_schema": {"name": model.__name__, "schema": schema}}


class _Writer:
    """Gathers the definitions that pydantic refers to, since those belong at the root."""

    def __init__(self) -> None:
        self.definitions: Json = {}
        # The types being described, so that one that holds itself ends.
        self.open: list[object] = []

    def whole(self, schema: Json) -> Json:
        return schema | ({"$defs": self.definitions} if self.definitions else {})

    def members(self, hints: Mapping[str, Any], required: Collection[str]) -> Json:
        properties = {name: self.schema(hint) for name, hint in hints.items()}
        names = [name for name in hints if name in required]
        return {"type": "object", "properties": properties, "required": names}

    def schema(self, hint: Any) -> Json:
        origin, inner = typing.get_origin(hint) or hint, typing.get_args(hint)
        if origin is typing.Annotated:
            notes = (getattr(note, "description", note) for note in inner[1:])
            texts = [note for note in notes if isinstance(note, str)]
            return self.schema(inner[0]) | ({"description": " ".join(texts)} if texts else {})
        if origin is typing.Literal:
            return _one_of(inner)
        if origin in (typing.Union, types.UnionType):
            return {"anyOf": [self.schema(option) for option in inner]}
        if origin is Any or origin is object or hint in self.open:
            return {}
        if not isinstance(origin, type):
            # Such as `NotRequired[int]`.
            return self.schema(inner[0]) if len(inner) == 1 else {}
        self.open.append(hint)
        schema = self.of_class(origin, inner)
        self.open.pop()
        return schema

    def of_class(self, kind: Any, inner: tuple[Any, ...]) -> Json:
        if kind in _SCALARS:
            return {"type": _SCALARS[kind]}
        if hasattr(kind, "model_json_schema"):
            schema: Json = kind.model_json_schema()
            self.definitions |= schema.pop("$defs", {})
            return schema
        if issubclass(kind, enum.Enum):
            return _one_of([member.value for member in kind])
        if dataclasses.is_dataclass(kind):
            missing = dataclasses.MISSING
            fields = dataclasses.fields(kind)
            needed = [it.name for it in fields if it.default is it.default_factory is missing]
            return self.members(typing.get_type_hints(kind, include_extras=True), needed)
        if hasattr(kind, "__required_keys__"):
            hints = typing.get_type_hints(kind, include_extras=True)
            return self.members(hints, kind.__required_keys__)
        if issubclass(kind, Mapping | Collection) and not issubclass(kind, str | bytes):
            return self.of_container(kind, inner)
        # A path, a date or an id, which the model writes as text.
        return {"type": "string"}

    def of_container(self, kind: type, inner: tuple[Any, ...]) -> Json:
        items = [self.schema(item) for item in inner if item is not ...]
        if issubclass(kind, Mapping):
            return {"type": "object", "additionalProperties": items[-1] if items else True}
        if len(items) > 1:
            return {"type": "array", "prefixItems": items}
        return {"type": "array", "items": items[0] if items else {}}


def _one_of(values: Collection[object]) -> Json:
    kinds = {_SCALARS.get(type(value)) for value in values}
    return ({"type": kinds.pop()} if len(kinds) == 1 else {}) | {"enum": list(values)}
