"""A user's scikit-learn estimator as an algorithm."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from sklearn.base import clone, is_classifier, is_regressor

from assay.algorithms.base import Choice, Params, Real, Space, Start, Whole
from assay.algorithms.tables.base import CLASSIFICATION, REGRESSION, Learner, Shape, Training
from assay.errors import UsageError, suggest

LOGARITHMIC = 30
"""A range whose ends differ by this factor or more is searched on a logarithmic scale."""
PLAIN = str | int | float | None


class Wrapped(Learner):
    library = "your own"
    estimator: ClassVar[Any]
    ranges: ClassVar[Space]

    def space(self, shape: Shape) -> Space:
        return self.ranges

    def starts(self, shape: Shape) -> Sequence[Start]:
        given = self.estimator.get_params()
        return [Start(1, {key: _within(span, given[key]) for key, span in self.ranges.items()})]

    def build(self, params: Params, data: Training) -> Any:
        given = self.estimator.get_params()
        unseeded = [k for k, value in given.items() if k.endswith("random_state") and value is None]
        chosen = {key: params[key] for key in self.ranges}
        return clone(self.estimator).set_params(**dict.fromkeys(unseeded, data.seed) | chosen)


def wrap(name: str, estimator: Any, space: Mapping[str, Any]) -> type[Wrapped]:
    fit = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
    if not (fit and (is_classifier(estimator) or is_regressor(estimator))):
        raise UsageError(
            f"{estimator!r} is not a scikit-learn classifier or regressor, such as `Ridge()`."
        )
    known = estimator.get_params()
    for key in sorted(space.keys() - known):
        raise UsageError(f"{name} has no parameter {key!r}. {suggest(key, known)}")
    attributes = {
        "__doc__": f"Your {type(estimator).__name__}.",
        # Were it ours, a pickle might name the class instead of holding it.
        "__module__": "assay_plugin",
        "name": name,
        "problems": CLASSIFICATION if is_classifier(estimator) else REGRESSION,
        "calibrated": is_classifier(estimator) and not hasattr(estimator, "predict_proba"),
        "estimator": clone(estimator),
        "ranges": {key: _range(key, given) for key, given in space.items()},
    }
    return type("Yours", (Wrapped,), attributes)


def _range(key: str, given: object) -> Real | Whole | Choice:
    match given:
        case list([_, *_]) if all(isinstance(option, PLAIN) for option in given):
            return Choice(tuple(given))
        case tuple([int(low), int(high)]) if low < high:
            return Whole(low, high, log=0 < low <= high / LOGARITHMIC)
        case tuple([int() | float() as low, int() | float() as high]) if low < high:
            return Real(low, high, log=0 < low <= high / LOGARITHMIC)
    raise UsageError(
        f"The space of {key!r} is {given!r}. Give (low, high), or a list of numbers or texts."
    )


def _within(span: Real | Whole | Choice, value: Any) -> Any:
    """The estimator's own value, or the nearest that the space allows."""
    if isinstance(span, Choice):
        return value if value in span.options else span.options[0]
    number = value if isinstance(value, int | float) else (span.low + span.high) / 2
    number = min(max(number, span.low), span.high)
    return round(number) if isinstance(span, Whole) else float(number)
