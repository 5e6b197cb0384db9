"""`precedent scan`: snapshots against known issues, with no database."""

import json
import os
from pathlib import Path

import click

from ingest import knowledge
from ingest.feeds import load_feeds
from ingest.knowledge import issues_of
from ingest.packs import starter_pack
from ingest.reports import ReportError
from ingest.snapshots.analysis import analyse, tune_collector
from ingest.snapshots.isolation.requests import MEMORY_BYTES, SECONDS
from ingest.unpacking.errors import LONGEST_WARNING, presentable
from ingest.unpacking.limits import MIB, VARIABLE, Limits
from matcher.feeds import Feeds
from matcher.guidance import guided, parse_target
from matcher.issues import Issue
from matcher.library import Library
from matcher.results import Result
from matcher.versions import Version
from precedent.cli import CANCELLED
from precedent.cli.scan_watch import watching

ANY_PATH = click.Path(path_type=Path, readable=False)
MATCHED, UNREADABLE = 1, 2
FAILING = {"strong": ("strong",), "possible": ("strong", "possible")}


def _version(context: click.Context, parameter: click.Parameter, text: str | None) -> str | None:
    if text is not None and Version.parse(text) is None:
        raise click.BadParameter(f"{text!r} is not a version such as 4.14.12")
    return text


def _target(context: click.Context, parameter: click.Parameter, text: str | None) -> Version | None:
    try:
        return None if text is None else parse_target(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from error


def _limits(context: click.Context, parameter: click.Parameter, settings: tuple[str, ...]) -> Limits:
    try:
        return Limits().changed(",".join([os.environ.get(VARIABLE, ""), *settings]))
    except ValueError as error:
        raise click.BadParameter(str(error), param_hint=f"--limit or {VARIABLE}") from error


JSON = click.option("--json", "as_json", is_flag=True, help="Print one result a line, as JSON.")
CLUSTER_VERSION = click.option(
    "--cluster-version", callback=_version, metavar="VERSION", help="For snapshots that do not give theirs."
)
FAIL_ON = click.option(
    "--fail-on",
    type=click.Choice(list(FAILING)),
    help="Exit with 1 on a match at least this confident, unless it has recovered.",
)


@click.command("scan")
@click.argument("snapshots", nargs=-1, required=True, type=ANY_PATH)
@click.option(
    "--issues",
    "issue_paths",
    multiple=True,
    type=ANY_PATH,
    help="A report, a pack or a folder of them, in place of the starter pack. May be repeated.",
)
@click.option(
    "--feed",
    "feed_paths",
    multiple=True,
    type=ANY_PATH,
    help="A checkout or archive of cincinnati-graph-data or openshift/runbooks. May be repeated.",
)
@click.option("--to", "target", callback=_target, metavar="VERSION", help="Show the update risks on the way there.")
@JSON
@CLUSTER_VERSION
@FAIL_ON
@click.option(
    "--limit",
    "limits",
    multiple=True,
    callback=_limits,
    metavar="NAME=NUMBER",
    help=f"Change a limit, such as unpacked_bytes=128GiB. May be repeated, and adds to ${VARIABLE}.",
)
@click.option(
    "--max-memory-mb",
    type=click.IntRange(min=1),
    default=MEMORY_BYTES // MIB,
    envvar="PRECEDENT_ANALYSIS_MEMORY_MB",
    show_default=True,
    help="The memory for one snapshot.",
)
@click.option(
    "--max-seconds",
    type=click.IntRange(min=1),
    default=SECONDS,
    envvar="PRECEDENT_ANALYSIS_SECONDS",
    show_default=True,
    help="The time for one snapshot.",
)
def command(
    snapshots: tuple[Path, ...],
    issue_paths: tuple[Path, ...],
    feed_paths: tuple[Path, ...],
    target: Version | None,
    as_json: bool,
    cluster_version: str | None,
    fail_on: str | None,
    limits: Limits,
    max_memory_mb: int,
    max_seconds: int,
) -> None:
    """Find known issues in must-gathers and other snapshots, as folders or archives, and in plain logs.

    Exits with 2 if an input could not be read, 1 as --fail-on asks, 130 if cancelled, and otherwise 0.
    """
    status = 0
    try:
        library = Library(_issues(issue_paths))
        feeds = _feeds(feed_paths, target)
        tune_collector()
        for number, path in enumerate(snapshots, 1):
            label = f"{number}/{len(snapshots)} {path.name}" if len(snapshots) > 1 else path.name
            with watching(label, seconds=max_seconds, memory_bytes=max_memory_mb * MIB) as progress:
                result = analyse(
                    path, library, version=cluster_version, progress=progress, limits=limits, may_fork=True
                )
            status = max(status, conclude(path, guided(result, feeds, target), as_json, fail_on))
    except KeyboardInterrupt:
        click.echo("Cancelled. A snapshot with no result above was not scanned.", err=True)
        status = CANCELLED
    if status:
        raise click.exceptions.Exit(status)


def conclude(path: Path, result: Result, as_json: bool, fail_on: str | None) -> int:
    """Print a result, and give the exit status for it."""
    if as_json:
        click.echo(json.dumps(result.model_dump(mode="json")))
    elif result.snapshot.status != "failed":
        from precedent.cli.scan_report import show  # scripts do not pay for loading rich

        show(str(path), result)
    return _status(path, result, fail_on)


def _status(path: Path, result: Result, fail_on: str | None) -> int:
    if result.snapshot.status == "failed":
        _complain(f"{path} was not scanned. {result.snapshot.error}")
        return UNREADABLE
    failing = FAILING[fail_on] if fail_on else ()
    if keys := [m.issue.key for m in result.matches if m.confidence in failing and m.state != "recovered"]:
        _complain(f"--fail-on {fail_on}: {path} matches {', '.join(keys)}")
        return MATCHED
    return 0


def _issues(paths: tuple[Path, ...]) -> list[Issue]:
    if not paths:
        return starter_pack()
    try:
        if issues := issues_of(knowledge.load(paths)):
            return issues
        _complain(f"--issues: no reports or packs in {', '.join(map(str, paths))}")
    except ReportError as error:
        _complain(str(error))
    raise click.exceptions.Exit(UNREADABLE)


def _feeds(paths: tuple[Path, ...], target: Version | None) -> Feeds:
    read = load_feeds(paths)
    if target and not read.feeds.risks and not read.errors:
        read.errors.append("--to needs the update risks: give cincinnati-graph-data with --feed")
    for error in read.errors:
        _complain(error)
    if read.errors:
        raise click.exceptions.Exit(UNREADABLE)
    return read.feeds


def _complain(message: str) -> None:
    click.echo(f"Error: {presentable(message, 2 * LONGEST_WARNING)}", err=True)
