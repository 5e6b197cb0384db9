"""Lists of records, for a person or a program."""

from collections.abc import Sequence
from datetime import datetime

import click
from pydantic import BaseModel

json_option = click.option("--json", "as_json", is_flag=True, help="Print one object a line, as JSON.")


def show(records: Sequence[BaseModel], fields: Sequence[str], *, as_json: bool) -> None:
    if as_json:
        for record in records:
            click.echo(record.model_dump_json())
        return
    rows = [[field.removesuffix("_at").upper() for field in fields]]
    rows += [[_cell(getattr(record, field)) for field in fields] for record in records]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def _cell(value: object) -> str:
    match value:
        case datetime():
            return f"{value:%Y-%m-%dT%H:%MZ}"
        case bool():
            return "yes" if value else "no"
        case list():
            return ",".join(map(str, value)) or "-"
    return "never" if value is None else str(value)
