"""Settings of data sources, promotion and drift."""

import re
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator, model_validator

from assay.config.base import Settings

QUERY_DATA = "query"
"""What `data` is called when the rows come from a database server."""
VARIABLE = re.compile(r"\$\{(\w+)\}")
PASSWORD = re.compile(
    r"://[^:/@]*:(.*)@|(?:password|passwd|pwd|token|secret)(?:=|%3D)([^&;]*)", re.IGNORECASE
)
UNITS = ("seconds", "minutes", "hours", "days", "weeks")


def duration(text: str) -> timedelta:
    """`30 days`, `12h` and the like."""
    if match := re.fullmatch(r"(\d{1,8}(?:\.\d+)?) *([a-z]+)", text.strip().lower()):
        for unit in UNITS:
            if unit.startswith(match[2]):
                return timedelta(**{unit: float(match[1])})
    raise ValueError(f"{text!r} is not a length of time such as `30 days` or `12 hours`.")


class LifecycleSettings(Settings):
    query: str | None = None
    """SQL that gives the rows. It runs on `database`, or on the SQLite file named by `data`."""
    database: str | None = None
    """A SQLAlchemy URL. `${NAME}` stands for an environment variable, as a password must."""
    promotion: Literal["auto", "approval"] = "auto"
    """With `approval`, a better challenger waits for `assay promote`."""
    max_age: str | None = None
    """A champion older than this, such as `30 days`, yields to a challenger that is no worse."""
    check_schema: bool = True
    """Whether retraining rejects data in which a column that the champion uses is broken."""
    drift_threshold: float = Field(0.2, gt=0)
    """The population stability index from which a column counts as shifted."""

    @model_validator(mode="before")
    @classmethod
    def _one_source(cls, values: Any) -> Any:
        if not isinstance(values, dict) or not values.get("database"):
            return values
        if not values.get("query"):
            raise ValueError("`database` needs `query`, the SQL that gives the rows.")
        if Path(values.get("data", QUERY_DATA)).name != QUERY_DATA:
            raise ValueError("Give either `data` or `database`, not both.")
        return {"data": QUERY_DATA} | values

    @field_validator("database")
    @classmethod
    def _no_secret(cls, url: str | None) -> str | None:
        """The config is stored in the results, in MLflow and in Prefect."""
        for match in PASSWORD.finditer(url or ""):
            if (secret := match[1] or match[2]) and not VARIABLE.fullmatch(secret):
                raise ValueError(
                    "the URL holds a password, which would be logged. Put it in an environment "
                    "variable, and write ${NAME} in its place."
                )
        if url and re.match(r"sqlite[+\w]*:///(?![/$]|\w:)", url):
            raise ValueError("name a SQLite file with `data`, or give its absolute path.")
        return url

    @field_validator("max_age")
    @classmethod
    def _is_duration(cls, text: str | None) -> str | None:
        if text:
            duration(text)
        return text
