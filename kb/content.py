"""Deletable storage for the text that events refer to. Each piece belongs to one report, issue or snapshot."""

import hashlib
import json
import secrets
from collections.abc import Iterable
from typing import Any

from pydantic_core import to_jsonable_python

from kb import rows
from kb.errors import Conflict
from kb.events import Ref
from kb.models import Content


class Stored(dict[Ref, Any]):
    def __missing__(self, ref: Ref) -> Any:
        """The row that gave the reference was read before an erasure, and the text after it."""
        raise Conflict("Part of this has just been erased. Ask again.")


def of(owner: str, value: object) -> Content:
    """Wrap a value, unsaved. Equal values of one owner have one reference, which is how a repeat is noticed."""
    text = json.dumps(to_jsonable_python(value), separators=(",", ":"))
    return Content(ref=hashlib.sha256(f"{owner}\n{text}".encode()).hexdigest(), owner=owner, json=text)


def put(owner: str, value: object) -> Ref:
    piece = of(owner, value)
    Content.objects.bulk_create([piece], ignore_conflicts=True)
    return piece.ref


def put_guessable(owner: str, value: object) -> Ref:
    """For a short value such as a name, which could be found again from its hash in the log after it was erased."""
    piece = of(owner, value)
    piece.ref = secrets.token_hex(32)
    piece.save(force_insert=True)
    return piece.ref


def replace(ref: Ref, value: object) -> None:
    """For erasing part of a value that `put_guessable` stored."""
    Content.objects.filter(ref=ref).update(json=of("", value).json)


def erase(refs: Iterable[Ref], **only: object) -> None:
    Content.objects.filter(ref__in=list(refs), **only).delete()


def erase_all_of(owner: str) -> None:
    Content.objects.filter(owner=owner).delete()


def get(ref: Ref) -> Any:
    """The value as plain JSON, or None once it is erased."""
    return get_many([ref]).get(ref)


def get_many(refs: Iterable[Ref]) -> Stored:
    """Erased values are left out."""
    return Stored((ref, json.loads(piece.json)) for ref, piece in rows.many(Content, refs).items())


def all_of(owner: str) -> list[Any]:
    return [json.loads(text) for text in Content.objects.filter(owner=owner).values_list("json", flat=True)]
