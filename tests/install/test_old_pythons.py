"""Faults of supported Pythons that the one in CI does not have."""

import gc
import pkgutil
import re
from importlib import import_module
from re import _parser

PACKAGES = ["api", "ingest", "kb", "matcher", "ui"]


def repeats_a_plain_group(node):
    if not isinstance(node, tuple | list | _parser.SubPattern):
        return False
    if len(node) == 2 and node[0] is _parser.POSSESSIVE_REPEAT:
        steps = [step for step, _ in node[1][2]]
        single = (_parser.ANY, _parser.IN, _parser.LITERAL, _parser.NOT_LITERAL, _parser.ATOMIC_GROUP)
        if len(steps) > 1 or steps[0] not in single:
            return True
    return any(map(repeats_a_plain_group, node))


def patterns_in(value, seen):
    """Through the project's own tables and objects, but into no library's."""
    kind = type(value).__module__.partition(".")[0]
    if isinstance(value, re.Pattern):
        yield value
    elif id(value) not in seen and (isinstance(value, tuple | list | dict) or kind in PACKAGES):
        seen.add(id(value))
        for held in gc.get_referents(value):
            yield from patterns_in(held, seen)


def test_a_group_that_is_repeated_possessively_is_atomic():
    """Debian 12's Python 3.11.2 lets `(?:ab?c)*+` take all of "aca", and so showed secrets. `(?>ab?c)*+` is safe."""
    found = [module for name in PACKAGES for module in pkgutil.walk_packages(import_module(name).__path__, f"{name}.")]
    patterns = set(patterns_in([vars(import_module(module.name)) for module in found], set()))
    assert repeats_a_plain_group(_parser.parse("x(y|(?:ab?c)*+)"))
    assert len(patterns) > 100
    assert [one.pattern for one in patterns if repeats_a_plain_group(_parser.parse(one.pattern, one.flags))] == []
