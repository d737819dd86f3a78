"""`assay schedule` and `assay trigger`."""

import argparse
import contextlib
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from assay.cli._options import OPTIONS, Commands, add_config_options, add_keep_option, config_from
from assay.cli._output import show
from assay.errors import UsageError

if TYPE_CHECKING:
    from assay.config.operations import Timing
    from assay.flows.deployments import Schedules

TIMING = {
    "cron": ("EXPR", "minute, hour, day, month and weekday, such as '0 6 * * 1'"),
    "every": ("PERIOD", "in place of --cron, such as 15m, 6h or 1d"),
    "timezone": ("ZONE", "such as Europe/Oslo (default UTC)"),
}


def add(commands: Commands) -> None:
    text = "retrain or predict at set times, while `assay serve` runs"
    parser = commands.add_parser("schedule", help=text, description=text)
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)

    retraining = actions.add_parser("add", help="retrain on a schedule, or change one")
    add_config_options(retraining)
    retraining.set_defaults(command=add_retraining)

    prediction = actions.add_parser("predict", help="apply a model on a schedule")
    prediction.add_argument("model", metavar="MODEL", help="NAME is the champion of the day")
    prediction.add_argument("data", metavar="DATA", nargs="?", type=Path)
    prediction.add_argument(
        "--out",
        metavar="FILE",
        required=True,
        type=Path,
        help="{time} in it becomes the run's time",
    )
    add_keep_option(prediction)
    prediction.add_argument("--name", help="the schedule's name (default MODEL-predict)")
    prediction.set_defaults(command=add_prediction)

    for action in (retraining, prediction):
        for name, (metavar, text) in TIMING.items():
            action.add_argument(f"--{name}", metavar=metavar, help=text)

    actions.add_parser("list", help="show the schedules").set_defaults(command=list_schedules)
    removal = actions.add_parser("remove", help="delete a schedule; its models and runs stay")
    removal.add_argument("name", metavar="NAME")
    removal.set_defaults(command=remove)

    text = "run a schedule now"
    parser = commands.add_parser("trigger", help=text, description=text)
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--wait", action="store_true", help="show its result, and exit as it does")
    parser.set_defaults(command=trigger)


def add_retraining(args: argparse.Namespace) -> None:
    from assay.config.loading import parse_pairs

    config = config_from(args, **_timing_flags(args))
    # Either flag replaces whichever the config has.
    timing = config
    if args.cron or args.every:
        timing = config.model_copy(update={"cron": args.cron, "every": args.every})
    _require_one(timing)
    given = {key for key in OPTIONS if getattr(args, key) is not None} | set(parse_pairs(args.set))
    idle = _idle()
    with _schedules() as schedules:
        from assay.flows.scheduled import retrain
        from assay.problems.question import pose

        # A mistake should show now, not at six on Monday.
        name = str(pose(config).config.name)
        settings = config.model_dump(mode="json", include=given - set(TIMING)) | {"name": name}
        parameters = {"source": str(args.source.absolute()), "settings": settings}
        when = schedules.add(retrain, name, timing, parameters)
    show(_confirmation(name, when), *idle)


def add_prediction(args: argparse.Namespace) -> None:
    from assay.config.loading import make_config

    timing = make_config({"data": args.out, **_timing_flags(args)})
    _require_one(timing)
    folder = Path(args.model).absolute()
    name = args.name or f"{folder.name}-predict"
    parameters = {
        "model": str(folder) if folder.is_dir() else args.model,
        "data": args.data and str(args.data.absolute()),
        "out": str(args.out.absolute()),
        "keep": args.keep,
    }
    idle = _idle()
    with _schedules() as schedules:
        from assay.flows.scheduled import batch_predict
        from assay.lifecycle.references import find_model

        # The model of a retraining schedule may be yet to come.
        if args.model not in [deployment.name for deployment in schedules.deployments()]:
            find_model(args.model)
        when = schedules.add(batch_predict, name, timing, parameters)
    show(_confirmation(name, when), *idle)


def list_schedules(args: argparse.Namespace) -> None:
    from dataclasses import astuple

    from assay.report.text import aligned

    idle = _idle()
    with _schedules() as schedules:
        rows = [astuple(listing) for listing in schedules.listings()]
    if rows:
        show(*aligned([("name", "kind", "when", "next (UTC)", "last (UTC)"), *rows]), *idle)
    else:
        show("There are no schedules. `assay schedule add` makes one.")


def remove(args: argparse.Namespace) -> None:
    with _schedules() as schedules:
        from assay.lifecycle.promotion import release

        schedules.remove(args.name)
        release(args.name)
    show(f"Removed the schedule {args.name}. Its models and runs stay.")


def trigger(args: argparse.Namespace) -> None:
    for advice in _idle():
        raise UsageError(advice)
    with _schedules() as schedules:
        run = schedules.trigger(args.name)
        said = schedules.outcome(run.id) if args.wait else f"Queued {args.name} as {run.name}."
    show(said)


def _timing_flags(args: argparse.Namespace) -> dict[str, str | None]:
    return {name: getattr(args, name) for name in TIMING if getattr(args, name) is not None}


def _require_one(timing: "Timing") -> None:
    if bool(timing.cron) == bool(timing.every):
        raise UsageError(
            "Say when with one of --cron '0 6 * * 1' and --every 6h, as a flag or in the config."
        )


def _confirmation(name: str, when: str) -> str:
    return f"Scheduled {name}: {when}. `assay trigger {shlex.quote(name)}` runs it now."


def _idle() -> list[str]:
    from assay.flows.api import attended
    from assay.workspace import Workspace

    return [] if attended(Workspace.open()) else ["Nothing runs until you start `assay serve`."]


@contextlib.contextmanager
def _schedules() -> Iterator["Schedules"]:
    from assay.cli._console import noise_to_log
    from assay.flows.api import prefect_api
    from assay.flows.launch import quick_imports
    from assay.workspace import Workspace

    workspace = Workspace.open()
    with noise_to_log(workspace), prefect_api(workspace) as api, api.explaining():
        with quick_imports():
            from assay.flows.deployments import open_schedules
        api.wait()
        with open_schedules(workspace) as schedules:
            yield schedules
