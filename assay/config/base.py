"""What every group of settings shares."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationInfo


class Settings(BaseModel):
    """A group of config keys. A docstring under a field is its help text."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )


def at_home(path: str | os.PathLike[str]) -> Path:
    """With `~` written out. `Path.expanduser` raises for a name such as `~$sales.xlsx`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _absolute(path: Path, info: ValidationInfo) -> Path:
    base: Path = info.context or Path.cwd()
    return (base / at_home(path)).absolute()


def listed(value: object) -> object:
    """One value, or several between commas, as a list."""
    if isinstance(value, str):
        return [name.strip() for name in value.split(",") if name.strip()]
    return [value] if isinstance(value, int | float | Path) else value


def _label(value: object) -> object:
    return str(value) if isinstance(value, bool) else value


FilePath = Annotated[Path, AfterValidator(_absolute)]
FilePaths = Annotated[tuple[FilePath, ...], BeforeValidator(listed)]
Label = Annotated[str, BeforeValidator(_label)]
Names = Annotated[tuple[Label, ...], BeforeValidator(listed)]
