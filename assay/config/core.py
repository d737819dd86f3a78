"""The settings that every problem reads."""

from pydantic import Field, JsonValue

from assay.config.base import FilePath, FilePaths, Names, Settings

DEFAULT_BUDGET = 60.0


class Expectation(Settings):
    """A Great Expectations check: its `type`, with its arguments as further keys."""

    model_config = Settings.model_config | {"extra": "allow"}
    __pydantic_extra__: dict[str, JsonValue]

    type: str
    """Such as `expect_column_values_to_be_between`."""


class CoreSettings(Settings):
    data: FilePath
    """The file to learn from, or a pattern such as `sales/*.csv`."""
    problem: str | None = None
    """The kind of question. Inferred from the other settings and the target where it can be."""
    target: str | None = None
    """The column to predict."""
    time: str | None = None
    """The column of times. Without `horizon`, the latest rows are held out."""
    id: Names = ()
    """The columns that name a series, a basket, or a customer whose rows stay together."""
    horizon: int | None = Field(None, ge=1)
    """How many steps to forecast."""
    budget: float | None = Field(None, gt=0)
    """Wall time of the whole command in seconds: 60, or no limit when only `trials` is set."""
    trials: int | None = Field(None, ge=1)
    """The most trials to run, baseline and blend not counted."""
    algorithms: Names = ()
    """Names from `assay algorithms`, or `all`, or `interpretable`."""
    metric: str | None = None
    """The metric that chooses the winner."""
    blend: bool = True
    """Whether several models may be combined. `false` ships the best single one."""
    seed: int = Field(0, ge=0, lt=2**31)
    """Seeds folds, sampling and models. It never moves the holdout."""
    name: str | None = Field(None, pattern=r"^[^/\\:@]+$", max_length=200)
    """The MLflow experiment and registered model. By default the file's stem and the target."""
    tags: dict[str, str] = {}
    """Tags for the MLflow run."""
    workers: int | None = Field(None, ge=1, le=1024)
    """Worker processes. By default, as many as the CPU quota and memory allow."""
    out: FilePath | None = None
    """The results folder. By default a new one in the workspace."""
    expectations: tuple[Expectation, ...] = ()
    """Your own checks on the data. One that fails rejects it."""
    plugins: FilePaths = ()
    """Python files that register your own algorithms or metrics."""

    @property
    def seconds(self) -> float | None:
        """The time limit in force."""
        return self.budget or (None if self.trials else DEFAULT_BUDGET)
