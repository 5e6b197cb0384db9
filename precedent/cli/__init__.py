"""The `precedent` command."""

from importlib import import_module

import click

# Each is imported when it is called, so that `scan` and `extract` never pay for Django.
COMMANDS = {
    "backup": "precedent.cli.backup",
    "erase": "precedent.cli.erase",
    "extract": "precedent.cli.extract",
    "group": "precedent.cli.group",
    "import": "precedent.cli.importing",
    "migrate": "precedent.cli.migrate",
    "pack": "precedent.cli.pack",
    "rebuild": "precedent.cli.rebuild",
    "rederive": "precedent.cli.rederive",
    "restore": "precedent.cli.restore",
    "scan": "precedent.cli.scan",
    "serve": "precedent.cli.serve",
    "token": "precedent.cli.token",
    "upload": "precedent.cli.upload",
    "user": "precedent.cli.user",
}
CANCELLED = 130


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (KeyboardInterrupt, click.Abort):
            # Click would exit with 1, which says that a check ran and found something.
            click.echo("Cancelled.", err=True)
            ctx.exit(CANCELLED)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(COMMANDS[cmd_name]).command if cmd_name in COMMANDS else None


@click.group(cls=Commands)
@click.version_option(package_name="precedent-kb")
def main() -> None:
    """Find known OpenShift and Kubernetes bugs in cluster snapshots.

    Every command exits with 0 when its work is done, 1 when a check finds something, 2 when the work could not be
    done, and 130 when it is cancelled.
    """
