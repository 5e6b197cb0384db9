import click

from precedent.cli import database
from precedent.cli.exits import FOUND

MAX_SHOWN = 20


@click.command("rebuild")
@click.option(
    "--check",
    is_flag=True,
    help="Compare a replay with the live tables, and change nothing. Exit with 1 if they differ.",
)
def command(check: bool) -> None:
    """Replay the event log into the tables.

    The server may be running; its writes wait meanwhile.
    """
    with database.opened():
        from ingest.snapshots.analysis import tune_collector
        from kb import replay
        from kb.search import index

        tune_collector()
        if not check:
            count = replay.rebuild()
            index.discard()
            click.echo(f"Replayed {count} events.")
        elif differences := replay.differences():
            click.echo("\n".join(differences[:MAX_SHOWN]))
            click.echo(f"Rows that differ: {len(differences)}. `precedent rebuild` replaces them.", err=True)
            raise click.exceptions.Exit(FOUND)
        else:
            click.echo("A replay of the log equals the live tables.")
