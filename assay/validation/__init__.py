"""Great Expectations: a problem's checks and the user's own, run on the parsed data."""

from collections.abc import Mapping, Sequence
from typing import Any

import great_expectations as gx
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations.registry import (
    get_expectation_impl,
    list_registered_expectation_implementations,
)

from assay.config.core import Expectation
from assay.data.dataset import Dataset
from assay.errors import DataError, UsageError, suggest
from assay.problems.base import Check
from assay.results import Verdict

COLUMN_KEYS = ("column", "column_A", "column_B")


def validate(
    dataset: Dataset, checks: Sequence[Check], own: Sequence[Expectation]
) -> list[Verdict]:
    """A verdict for each check. It holds counts, never cells: it is logged and forwarded."""
    users = [_own_check(expectation, dataset) for expectation in own]
    everything = [*checks, *users]
    expectations = [_build(check, at) for at, check in enumerate(everything)]
    # The whole batch is hashed, so it gets no more columns than are checked.
    wanted = {check.arguments.get(key) for check in everything for key in COLUMN_KEYS}
    narrow = all("column" in check.arguments for check in users)
    frame = dataset.frame[[name for name in dataset.frame if name in wanted or not narrow]]
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), object))
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    batch = context.data_sources.pandas_default.read_dataframe(
        frame.assign(_=0) if frame.empty else frame
    )
    suite = gx.ExpectationSuite("assay", expectations)
    report = batch.validate(
        suite, result_format={"result_format": "BASIC", "partial_unexpected_count": 0}
    )
    results = {result.expectation_config.meta["at"]: result for result in report.results}
    return [_verdict(check, results[at]) for at, check in enumerate(everything) if at in results]


def reject_failures(verdicts: Sequence[Verdict]) -> None:
    if failures := [verdict.message for verdict in verdicts if not verdict.passed]:
        raise DataError("\n".join(dict.fromkeys(map(str, failures))))


def _own_check(expectation: Expectation, dataset: Dataset) -> Check:
    arguments: dict[str, Any] = dict(expectation.model_extra or {})
    known = {name.casefold(): name for name in dataset.frame}
    for key in arguments.keys() & COLUMN_KEYS:
        typed = str(arguments[key])
        arguments[key] = typed if typed in dataset.frame else known.get(typed.casefold(), typed)
    columns = [arguments[key] for key in COLUMN_KEYS if key in arguments]
    if absent := [name for name in columns if name not in dataset.frame]:
        failure = (
            f"Your expectation needs the column {absent[0]!r}. {suggest(absent[0], dataset.frame)}"
        )
        return Check("expect_column_to_exist", {"column": absent[0]}, failure)
    if "value_set" in arguments and dataset.frame[columns[0]].dtype == "category":
        arguments["value_set"] = [str(value) for value in arguments["value_set"]]
    place = f"Column {' and '.join(map(repr, columns))}" if columns else "The table"
    failure = f"{place} fails {expectation.type}({_terms(arguments)})."
    return Check(expectation.type, arguments, failure)


def _terms(arguments: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{key}={value:g}" if isinstance(value, float) else f"{key}={value}"
        for key, value in arguments.items()
        if key not in COLUMN_KEYS
    )


def _build(check: Check, at: int) -> Any:
    known = list_registered_expectation_implementations()
    if check.expectation not in known:
        raise UsageError(
            f"There is no expectation {check.expectation!r}. {suggest(check.expectation, known)}"
        )
    try:
        return get_expectation_impl(check.expectation)(**{**check.arguments, "meta": {"at": at}})
    except ValueError as error:
        raise UsageError(f"{check.expectation}: {' '.join(str(error).split())}") from None


def _verdict(check: Check, result: Any) -> Verdict:
    message = None if result.success else check.failure
    if message and (count := result.result.get("unexpected_count")):
        message += f" Rows affected: {count:,}."
    errors = [
        info
        for info in result.exception_info.values()
        if isinstance(info, dict) or hasattr(info, "exception_message")
    ]
    if message and errors:
        message += f" It could not be evaluated: {errors[0]['exception_message']}"
    column = check.arguments.get("column")
    return Verdict(
        check.expectation, column, bool(result.success), message, _terms(check.arguments)
    )
