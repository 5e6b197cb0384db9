"""Every PRECEDENT_* variable: its name, its default and what it may hold."""

import os
import re
from difflib import get_close_matches

from precedent.variables.general import General
from precedent.variables.oidc import Oidc
from precedent.variables.s3 import S3
from precedent.variables.section import PREFIX, BadSetting

__all__ = ["S3", "SECTIONS", "BadSetting", "General", "Oidc", "check_names"]

SECTIONS = (General, S3, Oidc)
# Trackers' tokens, which admins name; those of compose and the tests; what Kubernetes sets for a service of our name.
_NOT_SETTINGS = re.compile(r"TRACKER_.+|LISTEN|SHARED|(.+_)?(SERVICE_(HOST|PORT.*)|PORT_\d+_.+)")


def check_names() -> list[str]:
    """Raises BadSetting for a misspelt variable, and gives the other unknown ones, which may be a script's own."""
    known = [name.removeprefix(PREFIX) for section in SECTIONS for name in section.names().values()]
    found = []
    for name, value in sorted(os.environ.items()):
        word = name.removeprefix(PREFIX)
        if word in (name, *known) or _NOT_SETTINGS.fullmatch(word) or not value or value.startswith("tcp://"):
            continue
        for meant in get_close_matches(word.upper(), known, n=1, cutoff=0.85):
            raise BadSetting(f"{name} is not a setting. Did you mean {PREFIX}{meant}?")
        found.append(name)
    return found
