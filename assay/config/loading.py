"""From YAML files and `--set` pairs to a `Config`, and back."""

import re
import reprlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from assay.config import Config
from assay.config.base import at_home
from assay.errors import UsageError, suggest
from assay.limits import MOST_YAML_BYTES, MOST_YAML_DEPTH, MOST_YAML_VALUES

SUFFIXES = (".yaml", ".yml")


class _Loader(yaml.SafeLoader):
    """YAML 1.1 reads `no` as false and `01` as one, which would change labels and column names."""

    yaml_implicit_resolvers = {}

    def __init__(self, stream: str | bytes) -> None:
        super().__init__(stream)
        self._depth = self._values = 0
        self._sizes: dict[yaml.Node | None, int] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        """Counts values as if each alias were written out, since validation will do that."""
        mark, before = self.get_mark(), self._values
        alias = self.check_event(yaml.AliasEvent)
        self._depth += 1
        if self._depth > MOST_YAML_DEPTH:
            raise _Refused(problem=f"the limit is {MOST_YAML_DEPTH} levels", problem_mark=mark)
        node = super().compose_node(parent, index)
        self._depth -= 1
        # An alias inside its own anchor has no size yet, and would have no end.
        self._values += self._sizes.get(node, MOST_YAML_VALUES) if alias else 1
        self._sizes.setdefault(node, self._values - before)
        if self._values > MOST_YAML_VALUES:
            raise _Refused(problem=f"the limit is {MOST_YAML_VALUES:,} values", problem_mark=mark)
        if isinstance(node, yaml.MappingNode):
            _check_keys(node)
        return node


class _Refused(yaml.MarkedYAMLError):
    """YAML that parses, but not as a config may."""


def _check_keys(mapping: yaml.MappingNode) -> None:
    seen = set()
    for key, _ in mapping.value:
        if isinstance(key, yaml.ScalarNode) and key.value != "<<":
            if key.value in seen:
                raise _Refused(problem=f"{key.value!r} is set twice", problem_mark=key.start_mark)
            seen.add(key.value)
            key.tag = "tag:yaml.org,2002:str"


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
        with source.open("rb") as file:
            text = file.read(MOST_YAML_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {source}: {error.strerror}.") from None
    if len(text) > MOST_YAML_BYTES:
        raise UsageError(f"{source} has more than {MOST_YAML_BYTES:,} bytes, a config's limit.")
    stored = _parse(text, str(source))
    if not isinstance(stored, dict):
        raise UsageError(f"{source} must hold `key: value` lines. `assay init DATA` writes one.")
    # Paths in the file are relative to it, and those in the overrides to the current folder.
    folder = source.parent.absolute()
    anchored = {key: _anchored(value, folder) for key, value in stored.items() if _is_path(key)}
    return make_config(_merge(stored | anchored, overrides))


def parse_pairs(pairs: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` pairs as settings. `roles.zip=category` reaches into a mapping."""
    values: dict[str, Any] = {}
    for pair in pairs:
        path, equals, text = pair.partition("=")
        if not equals:
            raise UsageError(f"--set takes KEY=VALUE, such as --set blend=false, not {pair!r}.")
        key, dot, inner = path.strip().partition(".")
        # YAML would read a label such as `-`, `#1` or `a: b` as a list, a comment or a mapping.
        is_yaml = re.fullmatch(r"""\s*([\[{"'].*|-?[\w.+-]*[\w.]|~|)\s*""", text, re.DOTALL)
        value = _parse(text, f"--set {path}") if is_yaml else text.strip()
        values = _merge(values, {key: {inner: value} if dot else value})
    return values


def dump_config(config: Config) -> str:
    """YAML that reruns `config`. It leaves `out` open, so that a rerun replaces nothing."""
    values = config.model_dump(mode="json", exclude_unset=True, exclude_none=True, exclude={"out"})
    return yaml.safe_dump(values, sort_keys=False, allow_unicode=True)


def _is_path(key: str) -> bool:
    return key in Config.model_fields and "Path" in str(Config.model_fields[key].annotation)


def _anchored(value: object, folder: Path) -> object:
    if isinstance(value, list):
        return [_anchored(path, folder) for path in value]
    return folder / at_home(Path(value)) if isinstance(value, str) else value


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
        fault = "is refused" if isinstance(error, _Refused) else "is not valid YAML"
        raise UsageError(f"{place}{line} {fault}: {error.problem}.") from None
    except ValueError as error:
        raise UsageError(f"{place} is not valid YAML: {error}.") from None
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
    return f"{key} is {reprlib.repr(error['input'])}. {error['msg']}."
