"""Our values as MLflow takes them."""

import hashlib
import json
import re
import time
from collections.abc import Mapping, Sequence
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag

LONGEST_KEY, LONGEST_VALUE = 240, 6000


def safe_key(key: str) -> str:
    """A key that MLflow takes. One that had to change gets a hash, so that no two collide."""
    safe = re.sub(r"[^\w \-.]|^\.", "_", key)[:LONGEST_KEY]
    return safe if safe == key else f"{safe}_{hashlib.sha256(key.encode()).hexdigest()[:8]}"


def text(value: Any) -> str:
    written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return written[:LONGEST_VALUE]


def point(key: str, value: float, step: int = 0, when: float | None = None) -> Metric:
    return Metric(safe_key(key), value, int(1000 * (when or time.time())), step)


def log_batch(
    client: MlflowClient,
    run: str,
    metrics: Sequence[Metric],
    params: Mapping[str, Any],
    tags: Mapping[str, Any],
) -> None:
    client.log_batch(
        run,
        metrics,
        [Param(safe_key(key), text(value)) for key, value in params.items()],
        [RunTag(safe_key(key), text(value)) for key, value in tags.items()],
        synchronous=True,
    )
