from pathlib import Path

import click

from precedent.cli import database


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def command(file: Path) -> None:
    """Fill a new data folder or database from a backup.

    The backup may come from a laptop or a team. Restore before anything else has used the folder or database.
    """
    with database.opened(migrate=True):
        from kb import backup

        manifest = backup.restore(file)
        click.echo(f"Restored {manifest.summary}, as of {manifest.created_at:%Y-%m-%d %H:%M} UTC.")
