"""Awkward requests. Each kind is a function of a size, which is 10,000 or 100,000."""

import json
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

WRAPPER = "<!-- SYSTEM CONTEXT (NOT PART OF USER QUERY) --><!-- END SYSTEM CONTEXT -->"
BYTES_PER_SIZE = 20


def encode(request: Json | str) -> bytes:
    """A string is JSON already: Python cannot write what nests very deep."""
    return (request if isinstance(request, str) else json.dumps(request)).encode()


def user(content: object = "Go on.", **fields: object) -> Json:
    return {"role": "user", "content": content, **fields}


def assistant(content: str = "Done.", **fields: object) -> Json:
    return {"role": "assistant", "content": content, **fields}


def call(call_id: object, arguments: str = "{}", **fields: object) -> Json:
    named = {"id": str(call_id), "identifier": "fs", "apiName": "read"}
    return {**named, "arguments": arguments, **fields}


def calling(*calls: Json, **fields: object) -> Json:
    return assistant("", tools=calls, **fields)


def result(call_id: object, content: str = "ok", **fields: object) -> Json:
    return {"role": "tool", "tool_call_id": str(call_id), "content": content, **fields}


def request(*messages: Json, **fields: object) -> Json:
    history = [user(id="first"), *messages, user()]
    return {"model": "gpt-4o", "now": 1_789_376_400_000, "messages": history, **fields}


def spliced(outer: Json, inner: str) -> str:
    """Puts the JSON `inner` where `outer` has the string `@`."""
    return json.dumps(outer).replace('"@"', inner)


def repeat(unit: str, n: int) -> str:
    return unit * (n * BYTES_PER_SIZE // len(unit))


def text(unit: str) -> Callable[[int], Json]:
    """A run of `unit` as a user's turn and as a tool's result."""

    def make(n: int) -> Json:
        run = repeat(unit, n) + "."
        messages = [assistant(), user(run), calling(call(0)), result(0, run)]
        return request(*messages, variables={"a": "b"}, inputTemplate="Q: {{text}}")

    return make


def instruction(unit: str) -> Callable[[int], Json]:
    """A run of `unit` in the system text and in an injected block."""

    def make(n: int) -> Json:
        run = repeat(unit, n) + "{{a}}"
        page = {"xml": run, "metadata": {"title": "Page"}}
        return request(systemRole=run, pageContentContext=page, variables={"a": "b"})

    return make


def steps(n: int, call_id: Callable[[int], object]) -> Json:
    messages = []
    for k in range(n // 2):
        messages.append(calling(call(call_id(k)), id=f"a{k}", parentId=f"t{k - 1}"))
        messages.append(result(call_id(k), id=f"t{k}", parentId=f"a{k}"))
    return request(*messages)


def keeping_five(stored: Json) -> Json:
    return stored | {"enableHistoryCount": True, "historyCount": 5}


def arguments(text: str) -> Json:
    return request(calling(call(0, text)), result(0))


def document(k: int = 0, **fields: object) -> Json:
    return {"id": f"d{k}", "filename": f"{k}.md", "content": "Hi", "policyLoad": "always", **fields}


def ruled(question: str, *rules: Json) -> Json:
    documents = [document(k, loadRules=rule) for k, rule in enumerate(rules)]
    return request(agentDocuments=documents) | {"messages": [user(question)]}


def pattern(regexp: str) -> Json:
    return {"rule": "by-regexp", "regexp": regexp}


def keywords(*words: str) -> Json:
    return {"rule": "by-keywords", "keywords": words}


def schema(parameters: object) -> Json:
    return request(tools=[{"name": "tool", "inputSchema": parameters}])


def references(n: int, targets: Callable[[int], list[int]]) -> Json:
    def node(k: int) -> Json:
        fields = {f"p{at}": {"$ref": f"#/$defs/{to}"} for at, to in enumerate(targets(k))}
        return {"type": "object", "properties": fields}

    return schema({"$ref": "#/$defs/0", "$defs": {k: node(k) for k in range(n)} | {n: {}}})


def manifests(n: int, **fields: object) -> Json:
    listed = [{"identifier": f"p{k}", "api": [{"name": "run"}], **fields} for k in range(n)]
    return {"manifests": listed, "tools": [f"p{k}" for k in range(n)]}


def named(n: int) -> list[Json]:
    return [{"identifier": f"s{k}", "name": f"s{k}", "content": "Hi"} for k in range(n)]


def group(n: int) -> Json:
    members = {f"g{k}": {"name": f"G{k}", "role": "participant"} for k in range(n)}
    turns = [assistant(agentId=agent) for agent in members]
    return request(*turns, agentGroup={"agentMap": members, "currentAgentId": "g0"})


TEXTS = {
    "braces": "{{",
    "open-placeholders": "{{a ",
    "placeholders": "{{a}}",
    "backticks": "`",
    "code-spans": "`{{a}}` ``",
    "fences": "```\n{{a}}\n",
    "wrapper-markers": WRAPPER,
    "spaces": " ",
    "line-breaks": "\n",
    "one-letter": "a",
    "one-digit": "7",
    "one-ideograph": "字",
    "lone-surrogates": "\ud83d",
    "topic-tags": '<refer_topic id="',
}

KINDS: dict[str, Callable[[int], Json | str]] = {
    "call-chain": lambda n: steps(n, str),
    "call-chain-window": lambda n: keeping_five(steps(n, str)),
    "one-call-id": lambda n: steps(n, lambda _: "same"),
    "empty-call-ids": lambda n: steps(n, lambda _: ""),
    "long-call-ids": lambda n: steps(n, lambda k: f"{'x.' * 40}{k}"),
    "results-first": lambda n: request(*map(result, range(n)), *map(calling, map(call, range(n)))),
    "parallel-calls": lambda n: request(
        calling(*map(call, range(n))), *map(result, range(n)[::-1])
    ),
    "parallel-one-id": lambda n: request(calling(*[call(0)] * n), *[result(0)] * n),
    "unanswered-calls": lambda n: request(calling(*map(call, range(n)))),
    "orphan-results": lambda n: request(*map(result, range(n))),
    "card-steps": lambda n: request(
        {"role": "assistantGroup", "children": [calling(call(k, result={})) for k in range(n)]}
    ),
    "user-turns": lambda n: request(*[user()] * n),
    "system-messages": lambda n: request(*[{"role": "system", "content": "Rule."}] * n),
    "summaries": lambda n: request(*[{"role": "compressedGroup", "content": "So far."}] * n),
    "sibling-tasks": lambda n: keeping_five(
        request(
            *({"role": "task", "id": k, "parentId": "first", "content": "ok"} for k in range(n))
        )
    ),
    "tasks-card": lambda n: request({"role": "tasks", "tasks": [assistant()] * n}),
    "council": lambda n: request({"role": "agentCouncil", "members": [assistant()] * n}),
    "parent-cycle": lambda n: keeping_five(
        request(*(assistant(id=f"m{k}", parentId=f"m{(k + 1) % n}") for k in range(n)))
    ),
    "group-members": group,
    "reactions": lambda n: request(*[assistant(metadata={"reactions": [{"emoji": "👍"}]})] * n),
    "parts": lambda n: request(assistant(), user([{"type": "text", "text": "Hi"}] * n)),
    "images": lambda n: request(
        assistant(), user(imageList=[{"id": k, "url": f"https://a.test/{k}"} for k in range(n)])
    ),
    **{name: text(unit) for name, unit in TEXTS.items()},
    **{f"system-{name}": instruction(TEXTS[name]) for name in ("braces", "wrapper-markers")},
    "growing-backticks": lambda n: request(
        systemRole="{{a}}".join("`" * k for k in range(int((40 * n) ** 0.5))), variables={"a": "b"}
    ),
    "open-brackets": lambda n: arguments("[" * n),
    "open-objects": lambda n: arguments('{"a":' * n),
    "deep-arguments": lambda n: arguments('{"a":' * n + "1" + "}" * n),
    "repeated-arguments": lambda n: arguments('{"a":1}' * n),
    "backtracking": lambda n: ruled(repeat("a", n) + "!", pattern("(a+)+$")),
    "backtracking-look-ahead": lambda n: ruled(repeat("a", n) + "!", pattern(r"(?=(a+)+b)\1")),
    "long-pattern": lambda n: ruled("Hi", pattern("(" * n + "a" + ")" * n)),
    "patterns": lambda n: ruled(repeat("ab ", n), *(pattern(rf"\w+{k}") for k in range(n // 100))),
    "keywords": lambda n: ruled(repeat("word ", n), keywords(*(f"word{k}" for k in range(n)))),
    "nested-keywords": lambda n: ruled(
        repeat("a", n), keywords(*("a" * k for k in range(1, int((n * 10) ** 0.5))))
    ),
    "keyword-documents": lambda n: ruled("word " * n, *(keywords(f"word{k}") for k in range(n))),
    "documents": lambda n: request(agentDocuments=[document(k) for k in range(n)]),
    "indexed-documents": lambda n: request(
        agentDocuments=[
            document(k, policyLoad="progressive", parentId=f"d{k // 2}") for k in range(n)
        ]
    ),
    "skills": lambda n: request(skillsConfig={"enabledSkills": named(n)}, selectedSkills=named(n)),
    "tools": lambda n: request(tools=[{"name": f"t.{k}"} for k in range(n)], layout="cache"),
    "one-tool-name": lambda n: request(tools=[{"name": "tool"}] * n),
    "manifests": lambda n: request(toolsConfig=manifests(n, systemRole="Use it.")),
    "disabled-tools": lambda n: (
        steps(n, str)
        | {"toolsConfig": {"disabledToolIdentifiers": [*(f"p{k}" for k in range(n)), "fs"]}}
    ),
    "recursive-ref": lambda n: references(n, lambda k: [(k + 1) % n]),
    "exploding-ref": lambda n: references(n, lambda k: [k + 1, k + 1]),
    "wide-schema": lambda n: schema({"properties": {f"a {k}": {} for k in range(n)}}),
    "union-schema": lambda n: schema(
        {"anyOf": [{"properties": {"a": {"const": k}, k: {}}, "required": ["a"]} for k in range(n)]}
    ),
    "variables": lambda n: request(
        systemRole="".join(f"{{{{v{k}}}}}" for k in range(n)),
        variables={f"v{k}": "x" for k in range(n)},
    ),
    "variable-cycle": lambda n: request(systemRole="{{a}}" * n, variables={"a": "{{a}}"}),
    "multiplying-variables": lambda n: request(
        systemRole="{{a}}" * n, variables={"a": "{{b}}" * n, "b": "x" * n}
    ),
    "multiplying-nothing": lambda n: request(
        systemRole="{{a}}" * n, variables={"a": "{{b}}" * n, "b": ""}
    ),
    "multiplying-template": lambda n: request(user("x" * n), inputTemplate="{{text}}" * n),
    "long-template": lambda n: request(*[user()] * n, inputTemplate="x" * n + "{{text}}"),
    "deep-ignored-field": lambda n: spliced(request(user(extra="@")), "[" * n + "]" * n),
    "deep-schema": lambda n: spliced(schema("@"), '{"items":' * n + "{}" + "}" * n),
    "deep-cards": lambda n: spliced(
        request() | {"messages": "@"}, '[{"role":"agentCouncil","members":' * n + "[]" + "}]" * n
    ),
    "too-large": lambda n: request(user("a" * (2700 * n))),
}

# The kinds that pass a limit, and how the refusal must name it.
LIMITS = {
    "multiplying-variables": "16 MiB",
    "multiplying-nothing": "16 MiB",
    "multiplying-template": "16 MiB",
    "long-template": "16 MiB",
    "deep-schema": "128",
    "deep-cards": "128",
    "too-large": "256 MiB",
}
