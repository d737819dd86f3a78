"""The program of the workspace's Prefect server: for one command, or on a port for `assay serve`.

Prefect's own temporary server starts only after its client has loaded, has no password, and
outlives a killed parent. This one prints its port at once and an empty line when it has loaded,
and stops when its input closes.
"""

import asyncio
import base64
import contextlib
import gc
import os
import socket
import sys
import threading
import time
from http.client import HTTPConnection
from importlib.metadata import version
from pathlib import Path
from typing import Any

from assay.flows.locks import abandoned
from assay.processes import end_with_parent
from assay.workspace import Workspace

STOPPING_SECONDS = 3


def _settings(home: Path, port: int, lasting: bool) -> dict[str, str]:
    origin = f"http://127.0.0.1:{port}"
    return {
        "PREFECT_API_URL": f"{origin}/api",
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": f"sqlite+aiosqlite:///{home / 'prefect.db'}",
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": "false",
        # Automations notify through blocks, which people make in the UI.
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": str(lasting),
        # Otherwise a server that registers none notes them as done all the same.
        "PREFECT_SERVER_MEMOIZE_BLOCK_AUTO_REGISTRATION": str(lasting),
        "PREFECT_SERVER_UI_ENABLED": str(lasting),
        "PREFECT_SERVER_UI_API_URL": "/api",
        # Otherwise the UI is copied into the installed package.
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin,
    }


def migrate(home: Path) -> None:
    """Once for each version of Prefect, and under a lock: its own is only for threads."""
    from filelock import FileLock
    from prefect.server.database import provide_database_interface

    done, unfinished = home / f"migrated-{version('prefect')}", home / "unfinished"
    with FileLock(home / "migration.lock"):
        if unfinished.exists() or not (home / "prefect.db").exists():
            # Not every migration is a transaction, so a new database cut short is begun again.
            unfinished.touch()
            for path in [done, *home.glob("prefect.db*")]:
                path.unlink(missing_ok=True)
        if not done.exists():
            asyncio.run(provide_database_interface().create_db())
            done.touch()
            unfinished.unlink(missing_ok=True)


def _warm_up(port: int) -> None:
    """FastAPI builds each route when a request first passes it, which takes most of a second."""
    login = base64.b64encode(os.environ["PREFECT_SERVER_API_AUTH_STRING"].encode()).decode()
    with contextlib.closing(HTTPConnection("127.0.0.1", port)) as server:
        server.request("GET", "/api/hello", headers={"Authorization": f"Basic {login}"})
        server.getresponse().read()


def _stop(servers: list[Any], workspace: Workspace) -> None:
    for server in servers:
        if server.started and abandoned(workspace):
            threading.Timer(5 * STOPPING_SECONDS, os._exit, [1]).start()
            from prefect.client.orchestration import get_client

            from assay.flows.liveness import bury

            with get_client(sync_client=True) as client:
                bury(client, workspace)
        server.should_exit = True
        time.sleep(STOPPING_SECONDS)


def main(asked: int | None) -> None:
    # Clients that come early wait in the socket's backlog, so nobody has to poll.
    listener = socket.create_server(("127.0.0.1", asked or 0))
    port, parent = listener.getsockname()[1], os.dup(1)
    os.dup2(2, 1)
    os.write(parent, b"%d\n" % port)
    servers: list[Any] = []
    workspace, lasting = Workspace.open(), asked is not None
    end_with_parent(lambda: _stop(servers, workspace))
    home = workspace.folder("prefect")
    os.environ.update(_settings(home, port, lasting))
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    migrate(home)
    app = create_app(ephemeral=not lasting)
    gc.freeze()
    gc.enable()
    servers.append(uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="on")))
    os.write(parent, b"\n")
    threading.Thread(target=_warm_up, args=[port], daemon=True).start()
    servers[0].run([listener])
    os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else None)
