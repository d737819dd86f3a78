"""Writes the reference pages from the command's parser, the config's model and the algorithms.

Run `python docs/generate.py` after changing any of them.
"""

import argparse
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pydantic import BeforeValidator

from assay.cli import parser
from assay.cli._options import OPTIONS
from assay.config import COMMON, Config
from assay.config.base import Settings
from assay.problems import NAMES, problem_named
from assay.problems.catalogue import listing

NOTICE = "<!-- Written by `python docs/generate.py`. Change the code, not this page. -->"
STATUSES = "Exit status: 0 done, 1 failed, 2 wrong usage or config, 3 the data was rejected."
CONFIG_OPENING = """\
A YAML file, the flags of `assay run`, `--set KEY=VALUE` and the keywords of `assay.run` all fill
the same settings; flags and keywords outrank the file. Paths in a file are relative to it. An
unknown key is an error, and so is one that the problem does not read. A list of names may be
written `a,b`, and `--set roles.zip=category` reaches into a mapping.

`assay init DATA` writes a commented config to start from. For completion and checks in an editor
that runs the YAML language server, copy [config.schema.json](config.schema.json) beside your config
and begin the config with `# yaml-language-server: $schema=config.schema.json`."""
ALGORITHMS_OPENING = """\
Every algorithm of a problem is queued, the likeliest first. One that cannot serve the data
declines, and the leaderboard gives its reason.

| option | effect |
|---|---|
| `--algorithms A,B` | Tries only those, beside the baseline. |
| `--algorithms all` | Gives each a trial before any gets a second. |
| `--algorithms interpretable` | Tries those marked below, and ships a single model. |

When an interpretable classifier or regression ships alone, the report shows the model itself in
your own column names and units, and the results folder holds it as CSV."""
WORDS = {"string": "text", "integer": "whole number", "boolean": "`true` or `false`"}
SCALARS = ["string", "number", "boolean"]
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def pages() -> dict[str, str]:
    return {
        "algorithms.md": _page("Algorithms", [ALGORITHMS_OPENING, *_algorithms()]),
        "commands.md": _page("Commands", [STATUSES, *_commands(parser())]),
        "config.md": _page("Config", [CONFIG_OPENING, *_settings()]),
        "config.schema.json": json.dumps(_schema(), indent=2, ensure_ascii=False) + "\n",
    }


def _page(title: str, blocks: Sequence[str]) -> str:
    return "\n\n".join([NOTICE, f"# {title}", *blocks]) + "\n"


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def _algorithms() -> Iterator[str]:
    for problem in NAMES:
        yield f"## {problem}"
        rows = [
            (f"`{row.name}`", row.summary, row.library, "yes" * row.interpretable)
            for row in listing(problem)
        ]
        yield _table(["name", "what it is", "from", "interpretable"], rows)


def _commands(group: argparse.ArgumentParser) -> Iterator[str]:
    # argparse has no public way to list what it was given.
    for action in group._actions:
        if isinstance(action, argparse._SubParsersAction):
            helps = {choice.dest: choice.help for choice in action._choices_actions}
            for name, command in action.choices.items():
                yield from _command(command, command.description or helps.get(name) or "")


def _command(command: argparse.ArgumentParser, text: str) -> Iterator[str]:
    if any(isinstance(action, argparse._SubParsersAction) for action in command._actions):
        yield from _commands(command)
        return
    actions = [a for a in command._actions if a.dest != "help" and a.help != argparse.SUPPRESS]
    needed = [_spelled(a) for a in actions if a.required or not a.option_strings]
    usage = " ".join([command.prog, *needed, *["[OPTIONS]"] * (len(needed) < len(actions))])
    yield f"## {command.prog}"
    yield f"{text[:1].upper()}{text[1:].rstrip('.')}."
    yield f"Usage: `{usage}`"
    if command.prog != "assay run" and any(action.dest == "set" for action in actions):
        yield "It takes the config options of [`assay run`](#assay-run)."
        actions = [action for action in actions if action.dest not in (*OPTIONS, "set")]
    if rows := [(f"`{_spelled(a)}`", _help(a)) for a in actions if a.option_strings or a.help]:
        yield _table(["argument", "meaning"], rows)


def _spelled(action: argparse.Action) -> str:
    value = str(action.metavar or action.dest.upper())
    if isinstance(action.nargs, int):
        value = " ".join([value] * action.nargs)
    if action.option_strings:
        return f"{action.option_strings[-1]} {value}".strip()
    return {"?": f"[{value}]", "*": f"[{value}...]", "+": f"{value}..."}.get(
        str(action.nargs), value
    )


def _help(action: argparse.Action) -> str:
    text = (action.help or "") % vars(action)
    unsaid = action.default and str(action.default) not in text
    return f"{text} (default {action.default})" if unsaid else text


def _settings() -> Iterator[str]:
    schema = Config.model_json_schema()
    readers: dict[type[Settings], list[str]] = {}
    for name in NAMES:
        for group in problem_named(name).settings:
            readers.setdefault(group, []).append(name)
    sections = {"Every problem": [key for group in COMMON for key in group.model_fields]}
    for group, names in readers.items():
        sections.setdefault(", ".join(names).capitalize(), []).extend(group.model_fields)
    for title, keys in sections.items():
        yield f"## {title}"
        rows = [_setting(key, schema["properties"][key], schema) for key in dict.fromkeys(keys)]
        yield _table(["key", "value", "default", "meaning"], rows)


def _setting(key: str, field: dict[str, Any], schema: dict[str, Any]) -> Sequence[str]:
    default = field.get("default")
    shown = "" if default in (None, [], {}, "") else f"`{json.dumps(default).strip(chr(34))}`"
    shown = "required" if key in schema.get("required", []) else shown
    return f"`{key}`", _kind(field, schema), shown, field.get("description", "")


def _kind(field: dict[str, Any], schema: dict[str, Any]) -> str:
    if "$ref" in field:
        return _kind(schema["$defs"][field["$ref"].rpartition("/")[2]], schema)
    if "anyOf" in field:
        options = [option for option in field["anyOf"] if option.get("type") != "null"]
        return " or ".join(dict.fromkeys(_kind(option, schema) for option in options))
    if "enum" in field or "const" in field:
        return ", ".join(f"`{option}`" for option in field.get("enum") or [field["const"]])
    kind = field.get("type", "any")
    if kind == "array":
        return f"list of {_kind(field.get('items') or field['prefixItems'][0], schema)}"
    if kind == "object":
        values = field.get("additionalProperties")
        plain = isinstance(values, dict) and "properties" not in field
        return f"mapping to {_kind(values, schema)}" if plain else "mapping"
    bounds = [f"{sign} {field[key]:,.10g}" for key, sign in BOUNDS.items() if key in field]
    word = "path" if field.get("format") == "path" else WORDS.get(kind, kind)
    return f"{word} {', '.join(bounds)}".strip()


def _schema() -> dict[str, Any]:
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schema = Config.model_json_schema()
    for key, field in schema["properties"].items():
        if any(isinstance(rule, BeforeValidator) for rule in Config.model_fields[key].metadata):
            field = _shorthand(field)
        schema["properties"][key] = _lenient(field)
    del schema["required"]
    return draft | schema | {"anyOf": [{"required": ["data"]}, {"required": ["database"]}]}


def _shorthand(field: dict[str, Any]) -> dict[str, Any]:
    """One value or `a,b` may stand for a list, and a list for a mapping."""
    kinds = {"array": ["array", *SCALARS], "object": ["object", "array", *SCALARS]}
    return field | {"type": kinds[field["type"]]} if field.get("type") in kinds else field


def _lenient(field: dict[str, Any]) -> dict[str, Any]:
    """The model also takes a number or a truth value as a name."""
    field = {key: value for key, value in field.items() if key != "title"}
    if "anyOf" in field:
        return field | {"anyOf": [_lenient(option) for option in field["anyOf"]]}
    if field.get("type") == "string" and not field.keys() & {"enum", "const", "format"}:
        return field | {"type": SCALARS}
    if "items" in field:
        return field | {"items": _lenient(field["items"])}
    if isinstance(values := field.get("additionalProperties"), dict):
        return field | {"additionalProperties": _lenient(values)}
    return field


if __name__ == "__main__":
    for file, content in pages().items():
        Path(__file__).with_name(file).write_text(content, encoding="utf-8")
