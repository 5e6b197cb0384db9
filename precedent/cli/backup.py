import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from precedent import environment
from precedent.cli import database
from precedent.cli.exits import Failure


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
def command(file: Path) -> None:
    """Write all data to a zip, which `precedent restore` reads.

    FILE may be - for standard output. The server may be running. A backup holds customers' data unredacted.
    """
    with database.opened():
        from kb import backup

        # As under cron, without the server's variables. An empty backup must not replace a good one.
        if not backup.has_data():
            place = "PRECEDENT_DATABASE_URL's database" if environment.is_team() else environment.data_folder()
            raise Failure(f"There is nothing to back up in {place}. Use the server's variables.")
        if str(file) == "-":
            manifest = backup.write(sys.stdout.buffer)
        elif not file.parent.is_dir():
            raise Failure(f"There is no folder {file.parent}.")
        else:
            # An earlier backup of this name is replaced only by a whole one.
            with TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
                draft = Path(folder, file.name)
                draft.touch(mode=0o600)
                with draft.open("wb") as output:
                    manifest = backup.write(output)
                    output.flush()
                    os.fsync(output.fileno())
                draft.replace(file)
        click.echo(f"Backed up {manifest.summary}.", err=True)
