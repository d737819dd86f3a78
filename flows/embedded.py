"""The program of a Prefect server that lives as long as one command.

Prefect's own temporary server starts only after its client has loaded, has no password, and
outlives a killed parent. This one prints its port at once, and stops when its input closes.
"""

import asyncio
import gc
import os
import socket
import sys
import threading
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

STOPPING_SECONDS = 3


def _settings(home: Path) -> dict[str, str]:
    return {
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{home / 'prefect.db'}",
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_UI_ENABLED": "false",
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": "http://127.0.0.1",
    }


def migrate(home: Path) -> None:
    """Once for each version of Prefect, and under a lock: its own is only for threads."""
    from filelock import FileLock
    from prefect.server.database import provide_database_interface

    done = home / f"migrated-{version('prefect')}"
    with FileLock(home / "migration.lock"):
        if not (done.exists() and (home / "prefect.db").exists()):
            asyncio.run(provide_database_interface().create_db())
            done.touch()


def _stop_with_parent(servers: list[Any]) -> None:
    sys.stdin.buffer.read()
    for server in servers:
        server.should_exit = True
        time.sleep(STOPPING_SECONDS)
    os._exit(0)


def main() -> None:
    # Clients that come early wait in the socket's backlog, so nobody has to poll.
    listener = socket.create_server(("127.0.0.1", 0))
    os.write(1, b"%d\n" % listener.getsockname()[1])
    os.dup2(2, 1)
    servers: list[Any] = []
    threading.Thread(target=_stop_with_parent, args=[servers], daemon=True).start()
    home = Path(os.environ["PREFECT_HOME"])
    os.environ.update(_settings(home))
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    migrate(home)
    app = create_app(ephemeral=True, final=True)
    gc.freeze()
    gc.enable()
    servers.append(uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on")))
    servers[0].run([listener])
    os._exit(0)


if __name__ == "__main__":
    main()
