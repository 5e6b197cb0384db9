"""What the commands that use the database share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click
import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from kb.errors import Refused
from kb.events import UnknownEvent
from precedent import environment

ROLES = click.Choice(["viewer", "engineer", "admin"])
role_option = click.option("--role", type=ROLES, default="engineer", show_default=True)


class Failure(click.ClickException):
    """The work could not be done. Status 1 is left for a check that ran and found something."""

    exit_code = 2


@contextmanager
def opened(*, migrate: bool = False) -> Iterator[None]:
    """Start Django; models can be imported only inside. A laptop's database is migrated as a matter of course."""
    try:
        environment.prepare()
        django.setup()
        _bring_up_to_date(allowed=migrate or not environment.is_team())
        yield
    except (ImproperlyConfigured, Refused, UnknownEvent) as error:
        raise Failure(str(error)) from error
    except DatabaseError as error:
        raise Failure(f"The database cannot be used: {str(error).strip()}") from error
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        raise Failure(f"{error.filename or environment.data_folder()}: {error.strerror}") from error


def _bring_up_to_date(*, allowed: bool) -> None:
    with FileLock(environment.data_folder() / "setup.lock"):
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if not allowed:
            raise Failure("The database is not up to date. Run `precedent migrate` first.")
        call_command("migrate", verbosity=0, skip_checks=True)
