"""Which Prefect server a command reports to: the user's, that of `assay serve`, or its own."""

import contextlib
import os
import socket
import subprocess
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

from assay.errors import AssayError
from assay.flows.locks import held
from assay.processes import detached, module_command
from assay.workspace import Workspace

LOOPBACK = "127.0.0.1"
PASSWORD_FILE = "password"
ANSWER_SECONDS = 5


@dataclass(frozen=True)
class Api:
    url: str
    workspace: Workspace
    users: bool = False
    """Named by `PREFECT_API_URL`."""
    process: subprocess.Popen[bytes] | None = None
    """The server, if this command started it."""

    @property
    def address(self) -> str:
        """The URL without the password that it may hold."""
        return self.url.rpartition("@")[2]

    def wait(self) -> None:
        """Return once the server can be used, or say why it cannot."""
        if self.process:
            assert self.process.stdout
            if not self.process.stdout.readline():
                logs = self.workspace.folder("logs")
                raise AssayError(
                    f"Prefect's server did not start. The newest log in {logs} says why."
                )
        elif self.users and (fault := _fault()):
            raise AssayError(
                f"Cannot use Prefect at {self.address}: {fault}. "
                "Mend PREFECT_API_URL, or unset it to use the workspace's own server."
            )

    @contextlib.contextmanager
    def explaining(self) -> Iterator[None]:
        import httpx

        try:
            yield
        except httpx.HTTPError as error:
            raise AssayError(f"Prefect at {self.address} failed: {_reason(error)}.") from None


def own_url(port: int) -> str:
    return f"http://{LOOPBACK}:{port}/api"


def serve_lock(workspace: Workspace) -> Path:
    return workspace.folder("locks") / "serve"


def port_file(workspace: Workspace) -> Path:
    return workspace.folder("prefect") / "port"


def served_port(workspace: Workspace) -> int | None:
    """The port of the Prefect server of a running `assay serve`."""
    if not held(serve_lock(workspace)):
        return None
    try:
        port = int(port_file(workspace).read_text())
        socket.create_connection((LOOPBACK, port), ANSWER_SECONDS).close()
    except (OSError, ValueError):
        return None
    return port


def attended(workspace: Workspace) -> bool:
    """Whether a runner may be there. That of the user's own server can be on any machine."""
    return held(serve_lock(workspace)) or bool(os.environ.get("PREFECT_API_URL"))


def users_url(own_port: int | None) -> str | None:
    """People export our own server's address for Prefect's command line; that is not theirs."""
    url = os.environ.get("PREFECT_API_URL", "").rstrip("/")
    ours = own_port and url.replace("//localhost:", f"//{LOOPBACK}:") == own_url(own_port)
    return url if url and not ours else None


@contextlib.contextmanager
def prefect_api(workspace: Workspace, serve_on: int | None = None) -> Iterator[Api]:
    """Point Prefect, which must not be imported yet, at a server. It may still be starting.

    Variables outrank Prefect's profiles and `.env` files, so those cannot send a run elsewhere.
    """
    os.environ.update(workspace.environment(), PREFECT_SERVER_EPHEMERAL_ENABLED="false")
    port = served_port(workspace) if serve_on is None else None
    if url := users_url(port or serve_on):
        yield Api(url, workspace, users=True)
        return
    password = f"assay:{workspace.token(PASSWORD_FILE)}"
    proxyless = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    os.environ.update(
        PREFECT_API_AUTH_STRING=password,
        no_proxy=",".join(filter(None, [proxyless, LOOPBACK])),
        PREFECT_CLIENT_MAX_RETRIES="2",
        # Both would cost a request, and the server is of our own version, behind a password.
        PREFECT_CLIENT_CSRF_SUPPORT_ENABLED="false",
        PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED="false",
    )
    with contextlib.ExitStack() as stack:
        server = None
        if port is None:
            lasting = [] if serve_on is None else [str(serve_on)]
            command = module_command("assay.flows.embedded", *lasting)
            env = os.environ | {"PREFECT_SERVER_API_AUTH_STRING": password}
            server = stack.enter_context(detached(command, env))
            assert server.stdout
            port = int(server.stdout.readline() or 0)
        os.environ["PREFECT_API_URL"] = own_url(port)
        yield Api(own_url(port), workspace, process=server)


def _fault() -> str | None:
    """Asked in a thread, since Prefect's client retries a silent server for minutes."""
    from prefect.client.orchestration import get_client

    answer: Future[str | None] = Future()

    def ask() -> None:
        try:
            with get_client(sync_client=True) as client:
                client.read_flows(limit=1)
            answer.set_result(None)
        except Exception as error:
            answer.set_result(_reason(error))

    threading.Thread(target=ask, daemon=True).start()
    try:
        return answer.result(ANSWER_SECONDS)
    except TimeoutError:
        return f"no answer in {ANSWER_SECONDS} seconds"


def _reason(error: Exception) -> str:
    """In our own words where the error would quote the URL, which may hold a password."""
    import httpx

    if isinstance(error, httpx.HTTPStatusError):
        if (status := error.response.status_code) in (401, 403):
            return "it refused the password in PREFECT_API_AUTH_STRING or PREFECT_API_KEY"
        return f"it answered with status {status}"
    if isinstance(error, httpx.TransportError):
        return str(error).rstrip(".") or "no answer"
    return "that is not Prefect's API, whose address ends in /api"
