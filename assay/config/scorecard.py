"""Settings of credit scoring."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from assay.config.base import Label, Settings, listed

Numbers = Annotated[tuple[float, ...], BeforeValidator(listed)]


class ScorecardSettings(Settings):
    base_score: float = Field(default=600, ge=-1e6, le=1e6)
    """A scorecard's score at `base_odds`. Higher scores mean less of the positive class."""
    base_odds: float = Field(default=50, gt=0)
    """The good cases for each bad (positive) one at `base_score`."""
    points_to_double_odds: float = Field(default=20, ge=1, le=1e6)
    """How many more points a case has when its odds of being good are twice as high."""
    scorecard_fit: Literal["logistic", "linear_program"] | None = None
    """How a scorecard's characteristics are weighted. By default the search tries both."""
    monotone: bool | dict[str, Literal["rising", "falling", "either"]] = False
    """Make risk move one way along every number's bins (`true`), or along the named columns'."""
    bins: dict[str, Numbers | tuple[tuple[Label, ...], ...]] = {}
    """A scorecard's fixed bins, by column: where each new bin starts, or groups of categories."""
    special_codes: Numbers | dict[str, Numbers] = ()
    """Numbers such as -999 that get a bin of their own in a scorecard, everywhere or by column."""
    reason_codes: int = Field(default=3, ge=0, le=20)
    """How many reasons a scorecard gives for each score."""
