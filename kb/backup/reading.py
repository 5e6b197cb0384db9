"""Restores a backup into an empty database, of either kind."""

import json
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model as Table

from kb import log, replay
from kb.backup.layout import FORMAT, MANIFEST, Manifest, file_member, has_data, name_of, table_member
from kb.errors import Conflict, Invalid
from kb.webhooks.commands import settle_after_restore

ROWS_PER_QUERY = 500
DAMAGE = BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError, ValidationError, SuspiciousFileOperation


def restore(path: Path) -> Manifest:
    """Raises Invalid for a damaged backup and Conflict for a database in use, and then leaves nothing behind."""
    if has_data():
        raise Conflict("This database is in use. Restore into a new data folder, or a new PostgreSQL database.")
    with _opened(path) as archive, ExitStack() as undo:
        manifest = _manifest_of(archive)
        for name in manifest.files:
            if default_storage.exists(name):
                raise Conflict(f"The storage holds {name} already. Restore into empty storage.")
            undo.callback(default_storage.delete, name)
            with archive.open(file_member(name)) as member:
                default_storage.save(name, File(member))
        with _tables_as_of(manifest.migration) as tables, log.writing():
            for name, count in manifest.tables.items():
                if _load(tables[name], archive) != count:
                    raise Invalid(f"The backup is damaged: {name} should have {count} rows.")
            with connection.cursor() as cursor:
                for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
                    cursor.execute(statement)
        undo.pop_all()
    replay.rebuild()
    settle_after_restore()
    return manifest


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except DAMAGE as error:
        raise Invalid(f"{path} is damaged, or is no backup of Precedent's: {error}") from error


def _manifest_of(archive: ZipFile) -> Manifest:
    fields = json.loads(archive.read(MANIFEST))
    if fields["format"] > FORMAT or ("kb", fields["migration"]) not in MigrationLoader(connection).graph.nodes:
        raise Invalid("A later release of Precedent made this backup. Upgrade, then restore it.")
    return Manifest.model_validate(fields)


@contextmanager
def _tables_as_of(migration: str) -> Iterator[dict[str, type[Table]]]:
    """An older release's rows go into its own tables, and are then migrated as they would have been in place."""
    call_command("migrate", "kb", migration, verbosity=0, skip_checks=True)
    try:
        past = MigrationLoader(connection).project_state(("kb", migration)).apps
        yield {name_of(table): table for table in past.get_app_config("kb").get_models(include_auto_created=True)}
    finally:
        call_command("migrate", verbosity=0, skip_checks=True)


def _load(table: type[Table], archive: ZipFile) -> int:
    fields, count = table._meta.concrete_fields, 0
    for field in fields:
        # These models are this restore's own copies. Left on, this would stamp every row with the present time.
        field.auto_now_add = field.auto_now = False  # type: ignore[attr-defined]
    with archive.open(table_member(name_of(table))) as member:
        while rows := list(map(json.loads, islice(member, ROWS_PER_QUERY))):
            made = [table(**{field.attname: field.to_python(row[field.attname]) for field in fields}) for row in rows]
            count += len(table._default_manager.bulk_create(made))
    return count
