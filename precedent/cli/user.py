import click
from django.conf import settings

from precedent import environment
from precedent.cli import database, table

ROLES = click.Choice(["viewer", "engineer", "admin"])
role_option = click.option(
    "--role",
    type=ROLES,
    default="engineer",
    show_default=True,
    help="A viewer reads, an engineer also uploads and edits, and an admin also manages and erases.",
)


@click.group("user")
def command() -> None:
    """Manage the people who can sign in."""


@command.command()
@click.argument("name")
@role_option
def create(name: str, role: str) -> None:
    """Add a user, and print a link that signs them in once."""
    with database.opened():
        from kb import accounts
        from kb.models import Role

        click.echo(_address() + accounts.create_link(accounts.create_user(name, Role(role))))


@command.command()
@click.argument("name")
def link(name: str) -> None:
    """Print a new link that signs a user in once.

    It lasts for 24 hours, and replaces their earlier links.
    """
    with database.opened():
        from kb import accounts

        click.echo(_address() + accounts.create_link(accounts.get_user(name)))


@command.command("list")
@table.json_option
def listing(as_json: bool) -> None:
    """List the users."""
    with database.opened():
        from kb.accounts.records import list_users

        table.show(list_users(), ("name", "role", "active", "sign_in", "groups", "last_sign_in_at"), as_json=as_json)


@command.command("role")
@click.argument("name")
@click.argument("role", type=ROLES)
def change_role(name: str, role: str) -> None:
    """Give a user another role."""
    _change(name, role=role)


@command.command()
@click.argument("name")
def deactivate(name: str) -> None:
    """End a user's sessions, and keep them from signing in."""
    _change(name, active=False)


@command.command()
@click.argument("name")
def activate(name: str) -> None:
    """Let a deactivated user sign in."""
    _change(name, active=True)


def _change(name: str, *, role: str | None = None, active: bool | None = None) -> None:
    with database.opened():
        from kb.accounts import audit, change_user
        from kb.models import Role

        click.echo(
            change_user(name, role=Role(role) if role else None, active=active, actor=audit.COMMAND_LINE).standing
        )


def _address() -> str:
    served = environment.address_file()
    return served.read_text() if served.exists() and not settings.TEAM else str(settings.PUBLIC_URL)
