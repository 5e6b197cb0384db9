import click

from precedent.cli import database


@click.command("rederive")
@click.argument("keys", nargs=-1, metavar="[KEY]...")
def command(keys: tuple[str, ...]) -> None:
    """Read stored reports again, as after an upgrade.

    It takes the issues with these keys, or all. Curated fields stay as they are.

    Prints the key of each issue whose signature got a new revision. The server matches those against stored snapshots.
    """
    with database.opened():
        from ingest.imports import rederive
        from kb.accounts.audit import COMMAND_LINE

        outcome = rederive(keys, actor=COMMAND_LINE)
        for key in outcome.revised:
            click.echo(key)
        click.echo(f"Issues read again: {outcome.issues}. New revisions: {len(outcome.revised)}.", err=True)


def mention_outdated() -> None:
    from kb.queries.issues import count_outdated

    if count := count_outdated():
        click.echo(f"Signatures derived by an older version: {count}. `precedent rederive` renews them.", err=True)
