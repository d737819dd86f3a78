"""Settings for reading a file and choosing its columns."""

from typing import Literal, TypeAlias

from assay.config.base import Names, Settings

Role: TypeAlias = Literal["number", "category", "date", "text", "identifier"]


class ReadingSettings(Settings):
    roles: dict[str, Role] = {}
    """The role of a column, where the inferred one is wrong."""
    include: Names = ()
    """Use only these columns as inputs."""
    exclude: Names = ()
    """Never use these columns as inputs."""
    keep: Names = ()
    """Use these columns even if they look like identifiers or copies of the target."""
    sheet: str | None = None
    """The sheet of a workbook."""
