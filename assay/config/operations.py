"""Settings of schedules and clusters."""

import re
from zoneinfo import available_timezones

from pydantic import field_validator

from assay.config.base import Settings
from assay.config.lifecycle import duration
from assay.errors import suggest

LONGEST_PERIOD = 3653 * 86400


class Timing(Settings):
    cron: str | None = None
    """When `assay schedule add` has it run, such as `0 6 * * 1` for six on Mondays."""
    every: str | None = None
    """In place of `cron`, the time between runs, such as `15m`, `6h` or `1d`."""
    timezone: str | None = None
    """The time zone of `cron`, such as `Europe/Oslo`. By default UTC."""

    @field_validator("every")
    @classmethod
    def _is_period(cls, text: str | None) -> str | None:
        if text is not None and not 1 <= duration(text).total_seconds() <= LONGEST_PERIOD:
            raise ValueError(f"{text!r} must be between a second and ten years.")
        return text

    @field_validator("timezone")
    @classmethod
    def _is_zone(cls, name: str | None) -> str | None:
        if name is not None and name not in (zones := available_timezones()):
            raise ValueError(f"There is no time zone {name!r}. {suggest(name, sorted(zones))}")
        return name


class OperationSettings(Timing):
    cluster: str | None = None
    """A Dask scheduler whose workers run the trials, such as `tcp://10.0.0.5:8786`."""

    @field_validator("cluster")
    @classmethod
    def _is_address(cls, address: str | None) -> str | None:
        if address is not None and not re.fullmatch(r"(tcp|tls)://[^/@\s]+:\d{1,5}", address):
            raise ValueError("Give the Dask scheduler's address as tcp://HOST:PORT or tls://….")
        return address
