"""Finds the credentials that no single line gives away: the body of a key, and values in indented YAML or JSON."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from matcher.redaction import LAST_APPLIED, names_a_secret, redact

Span = tuple[int, int]

KEY_REACH = 1 << 15
"""How far a line of a private key may be from its markers."""
NESTED_REACH = 3 << 19
"""How far a Secret's value may be from its kind: Kubernetes allows 1 MiB, which base64 makes a third longer."""
FOLD_REACH = 2000
"""How much is read on either side of a fold."""

_STAMP = (
    rb"(?>(?:\d{4}-\d\d-\d\dT[\d:.]++(?:Z|[+-][\d:]++)|[A-Z][a-z]{2} [ \d]?\d [\d:.]{8,}+) "
    rb"(?:std(?:out|err) [FP] |(?P<writer>[\w.-]++ [\w.@()-]++\[\d++\]):(?: |$))?)?+"
)
_KEY = rb"""["']?(?P<key>[\w./-]{1,320}+)["']? ?:(?: ++|$)"""
MARGIN = re.compile(_STAMP + rb"[ \t]*+")
MAY_BE_NESTED = re.compile(_STAMP + rb"(?:[ \t-]|%b)" % _KEY)

_LINE = re.compile(rb"(?m)^%b(?P<indent>[ \t]*+)(?=.)(?P<dash>- ++)?(?:%b)?(?P<value>.*+)" % (_STAMP, _KEY))
_ITEM = b"\n- apiVersion: "
_CONTINUATION = re.compile(rb" ++(?>\\ )?+(?!- |%b)" % _KEY)
_OPENS = (b"", b"{", b"[")
_HARMLESS = re.compile(rb"""(["']?)(?i:true|false|null|\{\}|\[\]|/\w+/[\w./-]+|\$\(\w+\)|)\1,?""")
# YAML may fold a quoted key inside its marker.
_MARKER = re.compile(rb"-----(BEGIN|END)[A-Z0-9\s\\]{1,200}?PRIVATE[\s\\]++KEY(?: BLOCK)?-----")
_BODY = re.compile(rb"""(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{40,}+=*+|[A-Za-z0-9+/]++=++)(?>\\n|["',\s])*+$""")


def object_around(text: bytes, at: int) -> Span:
    """The item of a YAML list that holds this offset, or else all the text. Nothing outside it bears on its secrets."""
    return text.rfind(_ITEM, 0, at + len(_ITEM) - 1) + 1, text.find(_ITEM, at) + 1 or len(text)


def key_spans(text: bytes) -> Iterator[Span]:
    """Whatever a logger put before each line of a key, and even if one of its ends was cut off."""
    markers = list(_MARKER.finditer(text))
    for before, after in pairwise([None, *markers, None]):
        start, end = before.end() if before else 0, after.start() if after else len(text)
        is_opened, is_closed = before and before[1] == b"BEGIN", after and after[1] == b"END"
        if is_opened and is_closed and end - start <= KEY_REACH:
            yield start, max(text.rfind(b"\n", start, end), start) if _starts_line(text, end) else end
            continue
        if is_opened:
            first, *lines = text[start : min(end, start + KEY_REACH)].split(b"\n")
            yield start + len(first), start + len(first) + _body_length(lines)
        if is_closed:
            *lines, last = text[max(start, end - KEY_REACH) : end].split(b"\n")
            # The last line of a body can be too short to tell.
            if length := _body_length(reversed(lines[:-1])):
                yield end - len(last) - len(lines[-1]) - 1 - length, end - len(last) - 1


def _starts_line(text: bytes, at: int) -> bool:
    return bool(MARGIN.fullmatch(text, text.rfind(b"\n", 0, at) + 1, at))


def _body_length(lines: Iterable[bytes]) -> int:
    return sum(len(line) + 1 for line in takewhile(_BODY.search, lines))


def folded_length(above: bytes, line: bytes) -> int:
    """YAML folds a message at any space, even after `Bearer`. How much of the line is of a secret begun `above`."""
    if not (margin := _CONTINUATION.match(line)):
        return 0
    before, rest = _unfolded(above).decode("latin-1"), line[margin.end() :][:FOLD_REACH].decode("latin-1")
    joined = redact(f"{before} {rest}")
    if joined.endswith((rest, redact(rest))):
        return 0
    return margin.end() + next(at for at in range(len(rest) + 1) if joined.endswith(rest[at:]))


def _unfolded(text: bytes) -> bytes:
    """The last line, joined to those that it continues."""
    parts = []
    for line in reversed(text.split(b"\n")):
        margin = _CONTINUATION.match(line)
        parts.append(line[margin.end() if margin else 0 :].removesuffix(b"\\"))
        if not margin:
            break
    return b" ".join(reversed(parts))


@dataclass(slots=True)
class _Node:
    """A line, with those that are indented under it."""

    depth: float
    key: bytes = b""
    value: bytes = b""
    start: int = 0
    """Of the value."""
    end: int = 0
    """Of the last line under it."""
    children: list["_Node"] = field(default_factory=list)

    @property
    def word(self) -> bytes:
        return self.value.strip(b"\"', ")


def nested_spans(text: bytes) -> Iterator[Span]:
    """Goes by indentation alone, so the text may begin or end anywhere, be broken, or lie inside a log."""
    # A journal interleaves the lines of many units.
    stacks: dict[bytes, list[_Node]] = defaultdict(lambda: [_Node(-1)])
    for line in _LINE.finditer(text):
        writer, indent, dash, key, value = line.groups(b"")
        stack = stacks[writer]
        node = _Node(len(indent) + len(dash), key, value.rstrip(), *line.span("value"))
        if not (key or dash) and value.startswith(b"#"):
            stack[-1].end = node.end
            continue
        if not (key or indent) and value.startswith(b"---"):
            yield from _close(stack, -1)
            del stacks[writer]
            continue
        # A list's dashes may stand directly under its key.
        depth = len(indent) + 0.5 * bool(dash)
        if stack[-1].depth >= depth:
            yield from _close(stack, depth)
        for opened in (_Node(depth, start=node.start, end=node.end), node) if dash and key else (node,):
            stack[-1].children.append(opened)
            stack.append(opened)
        if not key:
            node.depth = depth
    for stack in stacks.values():
        yield from _close(stack, -1)


def _close(stack: list[_Node], depth: float) -> Iterator[Span]:
    while stack and stack[-1].depth >= depth:
        node = stack.pop()
        if stack:
            stack[-1].end = node.end
        # What is indented under plain text is more of that text.
        if node.children and (not node.key or node.value in _OPENS or node.value.startswith((b"|", b">", b"#"))):
            yield from ((secret.start, secret.end) for secret in _secrets_among(node.children))


def _secrets_among(nodes: list[_Node]) -> Iterator[_Node]:
    keys = {node.key for node in nodes}
    kinds = {node.word.partition(b" #")[0].strip(b"\"' ") for node in nodes if node.key == b"kind"}
    # The items of a SecretList have no kind, and a file may be cut before it.
    is_secret = b"Secret" in kinds if kinds else b"type" in keys if b"metadata" in keys else b"apiVersion" in keys
    is_named = b"value" in keys and any(node.key == b"name" and _names_a_secret(node.word) for node in nodes)
    follows_flag = False
    for node in nodes:
        if is_secret and node.key in (b"data", b"stringData"):
            yield from node.children if node.value in _OPENS else [node]
        elif is_secret and node.key == b"metadata":
            annotations = (each for child in node.children for each in child.children)
            yield from (each for each in annotations if each.key == LAST_APPLIED.encode())
        elif (is_named and node.key == b"value") or (node.key and _names_a_secret(node.key)):
            if node.value in _OPENS:
                yield from (child for child in node.children if not child.key and child.value not in (*_OPENS, b"}"))
            elif not _HARMLESS.fullmatch(node.value):
                yield node
        elif follows_flag and not node.key and not node.word.startswith(b"-"):
            yield node
        follows_flag = not node.key and node.word.startswith(b"--") and _names_a_secret(node.word)


def _names_a_secret(name: bytes) -> bool:
    return names_a_secret(name[-80:].decode(errors="replace"))
