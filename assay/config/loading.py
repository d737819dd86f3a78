"""From YAML files and `--set` pairs to a `Config`, and back."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from assay.config import Config
from assay.errors import UsageError, suggest

SUFFIXES = (".yaml", ".yml")


class _Loader(yaml.SafeLoader):
    """YAML 1.1 reads `no` as false and `01` as one, which would change labels and column names."""

    yaml_implicit_resolvers = {}


for _tag, _pattern in {
    "null": r"~|null|",
    "bool": r"true|false",
    "int": r"-?(0|[1-9]\d*)",
    "float": r"-?\d+\.\d+(e[-+]\d+)?",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def make_config(values: Mapping[str, Any], base: Path | None = None) -> Config:
    """Validate `values`, with relative paths starting from `base` or the current folder."""
    try:
        return Config.model_validate(values, context=base)
    except ValidationError as error:
        raise UsageError("\n".join(map(_explain, error.errors()))) from None


def load_config(source: Path, overrides: Mapping[str, Any]) -> Config:
    """The config in a YAML file, or the default one for a data file, with `overrides` on top."""
    if source.suffix.lower() not in SUFFIXES:
        return make_config({"data": source, **overrides})
    try:
        stored = _parse(source.read_bytes(), str(source))
    except OSError as error:
        raise UsageError(f"Cannot read {source}: {error.strerror}.") from None
    if not isinstance(stored, dict):
        raise UsageError(f"{source} must hold `key: value` lines. `assay init DATA` writes one.")
    # Paths in the file are relative to it, and those in the overrides to the current folder.
    anchored = {
        key: source.parent.absolute() / Path(value).expanduser()
        for key, value in stored.items()
        if isinstance(value, str) and _is_path(key)
    }
    return make_config(_merge(stored | anchored, overrides))


def parse_pairs(pairs: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` pairs as settings. `roles.zip=category` reaches into a mapping."""
    values: dict[str, Any] = {}
    for pair in pairs:
        path, equals, text = pair.partition("=")
        if not equals:
            raise UsageError(f"--set takes KEY=VALUE, such as --set blend=false, not {pair!r}.")
        key, dot, inner = path.strip().partition(".")
        value = _parse(text, f"--set {path}")
        values = _merge(values, {key: {inner: value} if dot else value})
    return values


def dump_config(config: Config) -> str:
    """YAML that reruns `config`. It leaves `out` open, so that a rerun replaces nothing."""
    values = config.model_dump(mode="json", exclude_unset=True, exclude_none=True, exclude={"out"})
    return yaml.safe_dump(values, sort_keys=False, allow_unicode=True)


def _is_path(key: str) -> bool:
    return key in Config.model_fields and "Path" in str(Config.model_fields[key].annotation)


def _merge(values: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(values)
    for key, value in overrides.items():
        both = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if both else value
    return merged


def _parse(text: str | bytes, place: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UsageError(f"{place}{line} is not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise UsageError(f"{place} is not a text file. Save it as UTF-8.") from None


def _explain(error: ErrorDetails) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        return f"Unknown setting {key!r}. {suggest(key, Config.model_fields)}"
    if error["type"] == "missing":
        return f"The setting {key!r} is required."
    if error["type"] == "value_error":
        return f"{key or 'Config'}: {error['ctx']['error']}"
    return f"{key} is {error['input']!r}. {error['msg']}."
