"""An issue as the text of its edit form. `kb/issues/merging.py` combines two people's edits."""

import hashlib
import json
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from django.http import HttpRequest

from ingest.curation.checking import parsed, yaml_of
from ingest.curation.diffs import DiffLine, diff
from kb.issues.edits import IssueEdit
from kb.issues.merging import FIELDS
from kb.records import IssueRecord
from kb.text import whole_number
from matcher.issues import Fix, Issue, Workaround
from ui.http import lines, typed

NUMBERS = range(10**9)
"""Of revisions and versions."""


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


class Loaded(dict[str, str]):
    """A form's hidden fields: the issue's key and version, and a digest of each field, as they were loaded.

    Text cannot hold all that a field does, such as a fix's basis. So an edit names only the fields that were typed in.
    """

    @classmethod
    def of(cls, issue: IssueRecord) -> Self:
        return cls(_digests(Draft.of(issue)), key=issue.key, version=str(issue.edit_version))

    @classmethod
    def posted(cls, request: HttpRequest) -> Self:
        return cls({name: typed(request, f"loaded_{name}") for name in (*FIELDS, "key", "version")})

    def changed_in(self, draft: Draft) -> set[str]:
        return {name for name, digest in _digests(draft).items() if digest != self[name]}

    def version_of(self, issue: IssueRecord) -> int:
        """0 if what was loaded has since been merged into this issue, of which the form then knows nothing."""
        return whole_number(self["version"], "version", NUMBERS) if self["key"] == issue.key else 0


class Rival(NamedTuple):
    """What someone else saved in a field that the form's author changed too."""

    text: str
    lines: list[DiffLine]
    """From that to the form's text."""

    @classmethod
    def of(cls, name: str, saved: Draft, posted: Draft) -> Self:
        return cls(saved.text(name), diff(saved.text(name), posted.text(name)))


def _digests(draft: Draft) -> dict[str, str]:
    return {name: hashlib.sha256(json.dumps(getattr(draft, name)).encode()).hexdigest() for name in FIELDS}


def _versions(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text)
