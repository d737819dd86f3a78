"""The one folder that assay writes to, and the environment that keeps its libraries inside it."""

import os
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_DISABLE_AGENT_HINT": "1",
    "GX_ANALYTICS_ENABLED": "false",
}


def without_secrets(text: str) -> str:
    """Without the logins and queries of the addresses in it."""
    return re.sub(r"(://)(?:\S*@)?([^\s?]*)(?:\?\S*)?", r"\1\2", text)


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def open(cls) -> "Workspace":
        """The workspace named by `$ASSAY_HOME`, made if it is new."""
        root = Path(os.environ.get("ASSAY_HOME") or "~/.assay").expanduser().resolve()
        # It holds models, samples of data and the servers' password.
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        return cls(root)

    def folder(self, *names: str) -> Path:
        path = self.root.joinpath(*names)
        path.mkdir(parents=True, exist_ok=True)
        return path

    def token(self, name: str) -> str:
        """Random text that is made once, and kept in a file that only its owner can read."""
        from filelock import FileLock

        path = self.root / name
        with FileLock(self.folder("locks") / "tokens"):
            path.touch(mode=0o600)
            if not path.read_text():
                path.write_text(secrets.token_hex(16))
            return path.read_text().strip()

    @property
    def tracking_uri(self) -> str:
        return os.environ.get("MLFLOW_TRACKING_URI") or self.own_tracking_uri

    @property
    def tracking_served(self) -> bool:
        """Whether a tracking server stands between us and MLflow's database."""
        return self.tracking_uri.startswith(("http", "databricks"))

    @property
    def own_tracking_uri(self) -> str:
        return f"sqlite:///{(self.root / 'mlflow.db').as_posix()}"

    def environment(self) -> dict[str, str]:
        """Variables to set before Prefect, MLflow or Matplotlib is imported."""
        return NO_TELEMETRY | {
            "ASSAY_HOME": str(self.root),
            "PREFECT_HOME": str(self.folder("prefect")),
            "MPLCONFIGDIR": str(self.folder("cache", "matplotlib")),
            # Otherwise a uv project in the current folder is copied into the model.
            "MLFLOW_UV_AUTO_DETECT": "false",
            "MLFLOW_LOG_UV_FILES": "false",
            "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
        }
