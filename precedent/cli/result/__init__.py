"""What `scan` and `upload` share: their options, and how they print a result."""

import json
from pathlib import Path

import click

from matcher.results import Result
from matcher.versions import Version
from precedent.cli.exits import FAILED, FOUND, complain

FAILING = {"strong": ("strong",), "possible": ("strong", "possible")}
ANY_PATH = click.Path(path_type=Path, readable=False)
"""One that cannot be read gives a failed result, so that `--json` has a line for it."""


def _version(context: click.Context, parameter: click.Parameter, text: str | None) -> str | None:
    if text is not None and Version.parse(text) is None:
        raise click.BadParameter(f"{text!r} is not a version such as 4.14.12")
    return text


json_option = click.option("--json", "as_json", is_flag=True, help="Print one result a line, as JSON.")
version_option = click.option(
    "--cluster-version",
    callback=_version,
    metavar="VERSION",
    help="The cluster's version, such as 4.14.12, for a snapshot that does not give it.",
)
fail_on_option = click.option(
    "--fail-on",
    type=click.Choice(list(FAILING)),
    help="Exit with 1 on a match at least this confident, unless it has recovered.",
)


def conclude(path: Path, result: Result, as_json: bool, fail_on: str | None) -> int:
    """Print a result, and give the exit status for it."""
    if as_json:
        click.echo(json.dumps(result.model_dump(mode="json")))
    elif result.snapshot.status != "failed":
        from precedent.cli.result.report import show  # scripts do not pay for loading rich

        show(str(path), result)
    return _status(path, result, fail_on)


def _status(path: Path, result: Result, fail_on: str | None) -> int:
    if result.snapshot.status == "failed":
        complain(f"{path} was not scanned. {result.snapshot.error}")
        return FAILED
    failing = FAILING[fail_on] if fail_on else ()
    if keys := [m.issue.key for m in result.matches if m.confidence in failing and m.state != "recovered"]:
        complain(f"--fail-on {fail_on}: {path} matches {', '.join(keys)}")
        return FOUND
    return 0
