"""Write docs/reference.md from the code: the public names, the settings and the commands."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import typer
from pydantic import BaseModel

import kgagents
from kgagents.cli.main import app
from kgagents.core import settings
from tools.public_surface import choices_in

PAGE = Path(__file__).resolve().parent.parent / "docs/reference.md"
OPENING = """# Reference

Look up any [function](#functions), [class](#classes), [setting](#settings) or
[command](#commands) here. The other pages show how to use them. `make reference` writes this page
from the code."""
GROUPS = {
    "The model": settings.ModelSettings,
    "The agent": settings.AgentSettings,
    "Queries and graphs": settings.GraphSettings,
    "Federations": settings.FederationSettings,
    "Mapping": settings.MappingSettings,
    "One graph: in `knowledge_graphs`, or as options of `open`": settings.GraphConfig,
    "One index: in a graph's `search`": settings.SearchOptions,
    "One task: in `task_kwargs`": settings.TaskOptions,
    "One model's price: in `prices`": settings.Price,
    "One step of mapping: in `mapping_roles`": settings.Role,
    "The server: in `server`": settings.ServerConfig,
    "Dictation: in the server's `speech_to_text`": settings.Speech,
}


def table(header: str, rows: Iterable[Iterable[str]]) -> str:
    lines = (" | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) for row in rows)
    rule = "---|" * (header.count("|") + 1)
    return "\n".join([f"| {header} |", f"|{rule}", *(f"| {line} |" for line in lines)])


def call(name: str, function: Any) -> str:  # noqa: ANN401
    given = inspect.signature(function).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in given if one.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def functions() -> Iterator[str]:
    for name in kgagents.__all__:
        if not inspect.isclass(value := getattr(kgagents, name)):
            written = textwrap.fill(call(f"kga.{name}", value), 96, subsequent_indent="    ")
            yield from (f"### {name}", f"```text\n{written}\n```", inspect.getdoc(value) or "")


def attributes(kind: type) -> Iterator[tuple[str, str]]:
    for name, value in vars(kind).items():
        if name[0] != "_" and (inspect.isfunction(value) or hasattr(value, "__get__")):
            written = call(name, value) if inspect.isfunction(value) else name
            yield f"`{written}`", (value.__doc__ or "").partition("\n\n")[0]


def classes() -> Iterator[str]:
    every = [one for name in kgagents.__all__ if inspect.isclass(one := getattr(kgagents, name))]
    for kind in (one for one in every if not issubclass(one, Exception)):
        yield from (f"### {kind.__name__}", inspect.getdoc(kind) or "")
        if fields := [f"`{name}`" for name in inspect.get_annotations(kind) if name[0] != "_"]:
            yield f"Its fields are {', '.join(fields)}."
        if rows := list(attributes(kind)):
            yield table("Attribute | Meaning", rows)
    errors = (one for one in every if issubclass(one, Exception))
    rows = [(f"`{one.__name__}`", f"`{one.__base__.__name__}`", one.__doc__) for one in errors]
    yield from ("### Errors", table("Error | A kind of | Meaning", rows))


def setting_rows(model: type[BaseModel]) -> Iterator[tuple[str, str, str]]:
    """Each setting must be followed by a string that says what it means."""
    body = ast.parse(inspect.getsource(model)).body[0].body
    meanings = {
        field.target.id: after.value.value
        for field, after in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr)
    }
    for name, field in model.model_fields.items():
        value, meaning = field.default, meanings[name]
        is_unset = (
            field.is_required() or isinstance(value, BaseModel) or value in (None, (), {}, "")
        )
        shown = ", ".join(value) if isinstance(value, tuple) else str(value)
        shown = shown.lower() if isinstance(value, bool) else shown
        if choices := sorted(one.removeprefix("takes ") for one in choices_in(field.annotation)):
            meaning += f" It takes {', '.join(f'`{one}`' for one in choices)}."
        yield f"`{name}`", "" if is_unset else f"`{shown}`", meaning


def commands(name: str, command: Any) -> Iterator[str]:  # noqa: ANN401
    if inner := getattr(command, "commands", {}):
        for word in sorted(inner):
            yield from commands(f"{name} {word}", inner[word])
        return
    words, rows = [name], []
    for one in (one for one in command.params if not one.hidden):
        written = ", ".join(one.opts + one.secondary_opts)
        if one.param_type_name == "argument":
            written = one.name.upper() + "..." * (one.nargs == -1)
            words.append(written if one.required else f"[{written}]")
        default = "" if one.default in (None, False, "", [], ()) else f"`{one.default}`"
        rows.append((f"`{written}`", default, one.help or ""))
    yield from (f"### {name}", f"```text\n{' '.join(words)}\n```", command.help or "")
    yield from [table("Argument or option | Default | Meaning", rows)] * bool(rows)


def reference() -> str:
    parts = [OPENING, "## Functions", *functions(), "## Classes", *classes(), "## Settings"]
    parts.append("Times are in seconds. [Configuration](configuration.md) says where settings go.")
    for title, model in GROUPS.items():
        parts += [f"### {title}", table("Setting | Default | Meaning", setting_rows(model))]
    parts += ["## Commands", *commands("kgagents", typer.main.get_command(app))]
    return re.sub(r"\n{3,}", "\n\n", "\n\n".join(parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
