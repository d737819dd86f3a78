"""Settings for reading a file and choosing its columns."""

from typing import Literal, TypeAlias

from assay.config.base import Names, Settings

Role: TypeAlias = Literal["number", "category", "date", "text", "identifier"]
DateOrder: TypeAlias = Literal["dmy", "mdy", "ymd"]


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
    """The sheet of a workbook. By default the first visible one that holds a table."""
    header: bool | None = None
    """Whether a row names the columns. By default yes, unless that row looks like data."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where the file does not show whether 1,234 is one or a thousand."""
    date_order: DateOrder | None = None
    """`dmy`, `mdy` or `ymd`, where the file does not show which day 01/02/03 is."""
