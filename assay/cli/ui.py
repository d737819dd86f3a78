"""`assay ui`."""

import argparse

from assay.cli._options import Commands
from assay.cli._output import show
from assay.errors import UsageError

PORT = 5000


def add(commands: Commands) -> None:
    text = "compare runs in the MLflow UI"
    parser = commands.add_parser("ui", help=text, description=text)
    parser.add_argument("name", metavar="NAME", nargs="?", help="default: the one last run")
    parser.add_argument("--port", type=int, help=f"default: {PORT}, or a free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.set_defaults(command=ui)


def ui(args: argparse.Namespace) -> None:
    import os
    import sys
    import threading
    import webbrowser
    from urllib.parse import quote

    from assay.lifecycle.references import open_store
    from assay.tracking.server import HOST, listen, serve

    store = open_store()
    from assay.tracking.landing import latest_run, runs_path

    page = runs_path(latest_run(store, args.name))
    if store.workspace.tracking_served:
        return show(f"The runs are on your tracking server: {store.address.rstrip('/')}{page}")
    try:
        listener = listen(PORT if args.port is None else args.port)
    except (OSError, OverflowError) as error:
        if args.port is not None:
            raise UsageError(f"Cannot use port {args.port}: {error}. Give another.") from None
        listener = listen(0)
    address = f"http://{HOST}:{listener.getsockname()[1]}/runs"
    address += f"?name={quote(args.name)}" if args.name else ""
    show(address, "Ctrl-C stops it.")
    # With no display, Linux would start a text browser in this terminal.
    desktop = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    if desktop and sys.stdout.isatty() and not args.no_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    return serve(store, listener)
