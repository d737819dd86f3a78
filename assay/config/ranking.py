"""Settings of ranking."""

from typing import Annotated

from pydantic import BeforeValidator, Field, NonNegativeFloat, TypeAdapter

from assay.config.base import Label, Names, Settings


def _weighted(value: object) -> object:
    """A list of nodes weighs each the same."""
    if isinstance(value, dict):
        return value
    return dict.fromkeys(
        TypeAdapter(Names, config=Settings.model_config).validate_python(value), 1.0
    )


class RankingSettings(Settings):
    source: Label | None = None
    """The column where edges start; `target` is where they end. By default, the first two."""
    edge_weight: Label | None = None
    """The column of edge weights. By default the one named `weight`, if there is one."""
    undirected: bool = False
    """Whether each edge leads both ways."""
    damping: float = Field(0.85, gt=0, le=0.999)
    """The chance of following an edge instead of jumping to another node."""
    personalisation: Annotated[dict[Label, NonNegativeFloat], BeforeValidator(_weighted)] = {}
    """The nodes that jumps land on, as a list or with weights. By default, all alike."""
