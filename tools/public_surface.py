"""Add to tests/public_surface.txt what has become public. Nothing is ever dropped from it.

A line is a name, then what is promised of it: `ask(model): optional`. An argument, flag or setting
is written `OWNER(NAME)`.
"""

import ast
import asyncio
import inspect
import json
import re
import sys
import textwrap
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer
from pydantic import BaseModel

import kgagents
from kgagents.agent.tasks.general_qa import Explanation
from kgagents.agent.work.descriptions import Description
from kgagents.cli.main import app
from kgagents.core.settings import Config
from kgagents.core.trace import Step, Usage
from kgagents.explorer.widget import Explorer
from kgagents.knowledge.links import Links
from kgagents.knowledge.validation import Validation
from kgagents.mapping.tables.readers import Reading
from kgagents.reports.blind import BlindComparison
from kgagents.scoring.record import Record, Side
from kgagents.server.app import build_app
from kgagents.server.mcp_tools import build_mcp
from kgagents.server.serving import Service

SNAPSHOT = Path(__file__).resolve().parent.parent / "tests/public_surface.txt"
PACKAGE = Path(kgagents.__file__).parent
# Not exported, but users are handed them, and the manual describes their attributes.
RETURNED = (
    BlindComparison, Description, Explanation, Explorer, Links, Record, Side, Step, Usage,
    Validation,
)  # fmt: skip
PROTOCOLS = ("__enter__", "__getitem__", "__iter__", "__len__")

Surface = dict[str, set[str]]
Entries = Iterator[tuple[str, set[str]]]


def traits(is_required: bool, position: int | None = None) -> set[str]:
    return {"optional" * (not is_required), f"position {position}" if position else ""} - {""}


def of_function(name: str, function: Callable[..., object]) -> Entries:
    yield name, {"callable"}
    listed = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    for position, one in enumerate(listed, 1):
        if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            yield f"{name}({'*' if one.kind is one.VAR_POSITIONAL else '**'})", {"optional"}
        else:
            place = None if one.kind is one.KEYWORD_ONLY else position
            yield f"{name}({one.name})", traits(one.default is one.empty, place)


def of_class(kind: type) -> Entries:
    name, own = kind.__name__, [one for one in kind.__mro__ if "kgagents" in one.__module__]
    if issubclass(kind, Exception):
        yield name, {f"caught as {base.__name__}" for base in kind.__mro__[1:-2]}
    for base in own:
        nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(base))))
        assigned = [
            node.attr
            for node in nodes
            if isinstance(node, ast.Attribute)
            and isinstance(node.ctx, ast.Store)
            and ast.unparse(node.value) == "self"
        ]
        for attribute in [*vars(base), *inspect.get_annotations(base), *assigned]:
            value = getattr(kind, attribute, None)
            if attribute.startswith("_"):
                yield from [(f"{name}.{attribute}", set())] * (attribute in PROTOCOLS)
            elif inspect.isfunction(value):
                yield from of_function(f"{name}.{attribute}", value)
            else:
                yield f"{name}.{attribute}", {"attribute"}


def of_python() -> Entries:
    for name in kgagents.__all__:
        value = getattr(kgagents, name)
        if inspect.isclass(value):
            yield name, {"class"}
            yield from of_class(value)
        else:
            yield from of_function(name, value)
    # The other classes are made by functions, and their constructors are internal.
    yield from of_function("Report", kgagents.Report)
    for kind in RETURNED:
        yield from of_class(kind)


def within(hint: object) -> Iterator[Any]:
    yield hint
    for part in get_args(hint):
        yield from within(part)


def choices_in(hint: object) -> set[str]:
    literals = [one for one in within(hint) if get_origin(one) is Literal]
    return {f"takes {choice}" for one in literals for choice in get_args(one)}


def of_settings(name: str, model: type[BaseModel]) -> Entries:
    yield name, set()
    for key, field in model.model_fields.items():
        yield f"{name}({key})", traits(field.is_required()) | choices_in(field.annotation)
        for hint in within(field.annotation):
            if inspect.isclass(hint) and issubclass(hint, BaseModel):
                yield from of_settings(f"{name}.{key}", hint)


def of_command(name: str, command: Any) -> Entries:  # noqa: ANN401
    yield name, set()
    hints = inspect.get_annotations(inspect.unwrap(command.callback)) if command.callback else {}
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    for one in command.params:
        choices = choices_in(hints.get(one.name))
        repeats = {"repeats"} if one.multiple or one.nargs == -1 else set()
        is_argument = one in arguments
        for flag in [arguments.index(one) + 1] if is_argument else one.opts + one.secondary_opts:
            yield f"{name}({flag})", traits(one.required) | choices | repeats
    for word, inner in getattr(command, "commands", {}).items():
        yield from of_command(f"{name} {word}", inner)


def of_schema(name: str, schema: dict[str, Any]) -> Entries:
    yield name, set()
    for key in schema.get("properties", ()):
        yield f"{name}({key})", traits(key in schema.get("required", ()))


def of_server() -> Entries:
    service = Service([], Config(server={"share": "shares", "speech_to_text": {"model": "any"}}))
    for tool in asyncio.run(build_mcp(service).list_tools()):
        yield from of_schema(f"mcp {tool.name}", tool.input_schema)
    server = build_app(service)
    for route in server.routes:
        for method in set(getattr(route, "methods", ["WEBSOCKET"])) - {"HEAD"}:
            is_public = route.path != "/view"  # the page's own
            yield from [(f"route {method} {route.path}", set())] * is_public
    described = server.openapi()
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            name = f"route {method.upper()} {path}"
            for one in operation.get("parameters", ()):
                yield f"{name}({one['name']})", traits(one["required"])
            for body in operation.get("requestBody", {}).get("content", {}).values():
                model = body["schema"]["$ref"].rpartition("/")[2]
                yield from of_schema(name, described["components"]["schemas"][model])


def of_files() -> Entries:
    for module in PACKAGE.rglob("*.py"):
        for variable in re.findall(r'"(KGAGENTS_[A-Z_]+)', module.read_text("utf-8")):
            yield f"variable {variable}", set()
    for path in PACKAGE.glob("assets/notebooks/*.ipynb"):
        for cell in json.loads(path.read_bytes())["cells"]:
            if "parameters" in cell["metadata"].get("tags", ()):
                for node in ast.walk(ast.parse("".join(cell["source"]))):
                    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                        yield f"notebook {path.stem}({node.id})", {"optional"}


def current() -> Surface:
    surface: Surface = {}
    for name, promised in [
        *of_python(),
        *of_settings("setting", Config),
        *of_settings("setting of a table", Reading),
        *of_command("command kgagents", typer.main.get_command(app)),
        *of_server(),
        *of_files(),
    ]:
        surface.setdefault(name, set()).update(promised)
    return surface


def parsed(text: str) -> Surface:
    lines = (line.partition(": ") for line in text.splitlines() if line[:1] not in ("", "#"))
    return {name: set(promised.split(", ")) - {""} for name, _, promised in lines}


def broken(promised: Surface, now: Surface) -> list[str]:
    """Return each way in which code that was written for `promised` could fail `now`."""
    found = [f"{name} is gone" for name in promised.keys() - now.keys()]
    for name in promised.keys() & now.keys():
        found += [f"{name} has lost: {trait}" for trait in promised[name] - now[name]]
    for name in now.keys() - promised.keys():
        if "(" in name and name.partition("(")[0] in promised and "optional" not in now[name]:
            found.append(f"{name} is new and required")
    return sorted(found)


def main() -> None:
    text, now = SNAPSHOT.read_text("utf-8"), current()
    promised = parsed(text)
    if faults := broken(promised, now):
        sys.exit("\n".join(["Restore these first:", *faults]))
    lines = {name: f"{name}: {', '.join(sorted(now[name]))}".rstrip(": ") for name in sorted(now)}
    heading = [line for line in text.splitlines() if line.startswith("#")]
    SNAPSHOT.write_text("\n".join([*heading, *lines.values()]) + "\n", "utf-8")
    for name in lines:
        if now[name] != promised.get(name):
            print("+", lines[name])


if __name__ == "__main__":
    main()
