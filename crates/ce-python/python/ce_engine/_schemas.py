"""JSON Schemas from Python's type annotations."""

import dataclasses
import enum
import functools
import inspect
import re
import types
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Any

from ._errors import RequestError

Json = dict[str, Any]

_SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_BOUNDS = {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
    "pattern": "pattern",
}


def tool(function: Callable[..., object]) -> Json:
    """A function or a class as a tool, with its docstring as the description."""
    bound = function.keywords if isinstance(function, functools.partial) else {}
    defined = function.func if isinstance(function, functools.partial) else function
    name = getattr(defined, "__name__", "")
    if not name.isidentifier():
        raise RequestError("a function that is a tool needs a name; define it with `def`")
    writer = _Writer()
    if isinstance(function, type):
        schema = writer.schema(function)
    else:
        parameters = inspect.signature(function).parameters.values()
        named = [it for it in parameters if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)]
        named = [it for it in named if it.name not in bound]
        required = [it.name for it in named if _is_required(it.default)]
        schema = writer.members({it.name: _hint(defined, it) for it in named}, required)
    description = inspect.cleandoc(defined.__doc__) if defined.__doc__ else None
    return {"name": name, "description": description, "parameters": writer.whole(schema)}


def _is_required(default: Any) -> bool:
    """A default may be pydantic's `Field`."""
    return default is inspect.Parameter.empty or getattr(default, "is_required", bool)()


def _hint(function: Callable[..., object], parameter: inspect.Parameter) -> object:
    """Resolves this annotation alone, since the return type need not exist at run time."""
    given = Any if parameter.annotation is parameter.empty else parameter.annotation
    holder = types.SimpleNamespace(__annotations__={"it": given})
    names = getattr(inspect.unwrap(function), "__globals__", {})
    try:
        hint = typing.get_type_hints(holder, names, include_extras=True)["it"]
    except NameError as error:
        where = f"`{parameter.name}` of the tool `{function.__name__}`"
        raise RequestError(f"the type of {where} must be known to its module: {error}") from None
    is_field = hasattr(parameter.default, "is_required")
    return typing.Annotated[hint, parameter.default] if is_field else hint


def response_format(model: type) -> Json:
    """A pydantic model, a dataclass or a `TypedDict` as the shape of a reply."""
    writer = _Writer()
    name = re.sub(r"[^\w-]", "_", model.__name__, flags=re.ASCII)[:64]
    return {
        "type": "json_schema",
        "json_schema": {"name": name, "schema": writer.whole(writer.schema(model))},
    }


class _Writer:
    """Gathers the definitions that pydantic refers to, since those belong at the root."""

    def __init__(self) -> None:
        self.definitions: Json = {}
        # The types being described, so that one that holds itself ends.
        self.open: list[object] = []

    def whole(self, schema: Json) -> Json:
        if "$ref" in schema:  # A model that holds itself. Every API wants an object at the root.
            schema = self.definitions[schema["$ref"].rpartition("/")[2]]
        return schema | ({"$defs": self.definitions} if self.definitions else {})

    def members(self, hints: Mapping[str, Any], required: Collection[str]) -> Json:
        properties = {name: self.schema(hint) for name, hint in hints.items()}
        names = [name for name in hints if name in required]
        return {"type": "object", "properties": properties, "required": names}

    def schema(self, hint: Any) -> Json:
        origin, inner = typing.get_origin(hint) or hint, typing.get_args(hint)
        if origin is typing.Annotated:
            return self.schema(inner[0]) | _noted(inner[1:])
        if hasattr(hint, "__supertype__"):  # A `NewType`.
            return self.schema(hint.__supertype__)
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
            # Where annotations are strings, the class cannot see its own `NotRequired`.
            optional = {
                key for key, it in hints.items() if "NotRequired" in str(typing.get_origin(it))
            }
            return self.members(hints, kind.__required_keys__ - optional)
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


def _noted(notes: Collection[Any]) -> Json:
    """What strings and pydantic's `Field`s say of a type."""
    notes = [*notes, *(bound for note in notes for bound in getattr(note, "metadata", ()))]
    described = (getattr(note, "description", note) for note in notes)
    texts = [text for text in described if isinstance(text, str)]
    found = ((key, getattr(note, name, None)) for note in notes for name, key in _BOUNDS.items())
    bounds = {key: value for key, value in found if isinstance(value, int | float | str)}
    return bounds | ({"description": " ".join(texts)} if texts else {})


def _one_of(values: Collection[object]) -> Json:
    kinds = {_SCALARS.get(type(value)) for value in values}
    return ({"type": kinds.pop()} if len(kinds) == 1 else {}) | {"enum": list(values)}
