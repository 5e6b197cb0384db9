"""What Django's storage API lacks. Stored files are reached through that, with `local` or `s3` behind it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage


class Movable(File):  # type: ignore[type-arg]
    """Local storage renames such a file into place, where it would copy another."""

    def temporary_file_path(self) -> str:
        return str(getattr(self.file, "name", ""))


def local_path(name: str) -> Path | None:
    """None where the storage is remote."""
    with suppress(NotImplementedError):
        return Path(default_storage.path(name))
    return None


def size_of(name: str) -> int | None:
    """None if there is no such file."""
    with suppress(FileNotFoundError):
        return default_storage.size(name)
    return None


def walk() -> Iterator[str]:
    """Every file's name. Both backends have the method."""
    yield from default_storage.walk()  # type: ignore[attr-defined]


def delete_folder(folder: str) -> None:
    """By listing it, since a crash can leave a file that no row names."""
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)
