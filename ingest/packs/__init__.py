"""Packs: issues as YAML files. docs/reference/packs.md has the format."""

from ingest.packs.reading import (
    PackError,
    check_pack,
    is_pack,
    read_pack,
    signature_faults,
    signature_from_yaml,
    starter_pack,
)
from ingest.packs.writing import pack_schema, signature_to_yaml, write_pack

__all__ = [
    "PackError",
    "check_pack",
    "is_pack",
    "pack_schema",
    "read_pack",
    "signature_faults",
    "signature_from_yaml",
    "signature_to_yaml",
    "starter_pack",
    "write_pack",
]
