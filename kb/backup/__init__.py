"""Backups: one zip file that either profile writes and either restores."""

from kb.backup.layout import has_data
from kb.backup.reading import restore
from kb.backup.writing import write

__all__ = ["has_data", "restore", "write"]
