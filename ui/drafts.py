"""An issue as the text of its edit form, and how two people's edits of it combine.

The form carries a digest of each field as it was loaded. That tells what its author changed from what someone else
changed meanwhile, so only a field that both changed needs a decision.
"""

import hashlib
import json
import re
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

from django.http import HttpRequest

from ingest.curation.checking import parsed, yaml_of
from ingest.curation.diffs import DiffLine, diff
from kb.commands.editing import IssueEdit
from matcher.issues import Fix, Issue, Workaround
from ui.http import lines, typed


@dataclass(frozen=True)
class Draft:
    title: str
    description: str
    product: str
    component: str
    workarounds: list[str]
    fixed_in: str
    signature: str

    @classmethod
    def of(cls, issue: Issue) -> Self:
        return cls._tidy(
            [workaround.text for workaround in issue.workarounds],
            **issue.model_dump(include={"title", "description", "product", "component"}),
            fixed_in=" ".join(fix.version for fix in issue.fixed_in),
            signature=yaml_of(issue.signature),
        )

    @classmethod
    def posted(cls, request: HttpRequest) -> Self:
        texts = {name: typed(request, name) for name in FIELDS if name != "workarounds"}
        return cls._tidy(request.POST.getlist("workarounds"), **texts)

    @classmethod
    def _tidy(cls, workarounds: list[str], **texts: str) -> Self:
        """Evens out what a browser alters, so that an untouched field comes back equal."""
        return cls(
            **{name: " ".join(lines(texts[name]).split()) for name in ("title", "product", "component")},
            description=lines(texts["description"]).strip(),
            workarounds=[lines(text).strip("\n") for text in workarounds if text.strip()],
            fixed_in=", ".join(_versions(lines(texts["fixed_in"]))),
            signature=lines(texts["signature"]),
        )

    def digests(self) -> dict[str, str]:
        return {name: hashlib.sha256(json.dumps(getattr(self, name)).encode()).hexdigest() for name in FIELDS}

    def changed_since(self, digests: dict[str, str]) -> set[str]:
        return {name for name, digest in self.digests().items() if digest != digests[name]}

    def taking(self, names: set[str], other: Self) -> Self:
        return replace(self, **{name: getattr(other, name) for name in names})

    def text(self, name: str) -> str:
        return "\n\n".join(self.workarounds) if name == "workarounds" else str(getattr(self, name))

    def edit(self, names: Collection[str]) -> IssueEdit:
        """Raises Invalid if the signature is among them and cannot be read."""
        values: dict[str, Any] = vars(self) | {
            "workarounds": [Workaround(text=text) for text in self.workarounds],
            "fixed_in": [Fix(version=version) for version in _versions(self.fixed_in)],
            "signature": parsed(self.signature) if "signature" in names else None,
        }
        return IssueEdit(**{name: values[name] for name in names})


FIELDS = [field.name for field in fields(Draft)]


class Rival(NamedTuple):
    """What someone else saved in a field that the form's author changed too."""

    text: str
    lines: list[DiffLine]
    """From that to the form's text."""


class Merge(NamedTuple):
    draft: Draft
    """The saved issue, under the fields that the form's author changed."""
    mine: set[str]
    theirs: set[str]
    clashes: dict[str, Rival]

    @classmethod
    def of(cls, request: HttpRequest, issue: Issue) -> Self:
        saved, posted = Draft.of(issue), Draft.posted(request)
        loaded = {name: typed(request, f"loaded_{name}") for name in FIELDS}
        mine, theirs = posted.changed_since(loaded) & posted.changed_since(saved.digests()), saved.changed_since(loaded)
        clashes = {name: Rival(saved.text(name), diff(saved.text(name), posted.text(name))) for name in mine & theirs}
        return cls(saved.taking(mine, posted), mine, theirs, clashes)


def _versions(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)
