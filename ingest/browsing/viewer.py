"""A window of lines from one file."""

import json

from pydantic import Field

from ingest.browsing import paths
from ingest.browsing.needle import Needle
from ingest.browsing.text import Text
from ingest.snapshots.stored.kept import KeptCopy, KeptFile
from ingest.unpacking.limits import MIB
from kb.errors import NotFound
from kb.text import clean
from matcher.model import Model
from matcher.redaction import redact

WINDOW_LINES = 200
WINDOW_BYTES = 8 * MIB
LINE_CHARACTERS = 2000
CHOSEN_CHARACTERS = 50_000
LEAD = 200
MOST_LINES = 10**12


class Line(Model):
    number: int
    text: str
    column: int = Field(0, description="How many characters of the line come before `text`.")
    cut: bool = Field(description="The line goes on. Ask for it as `line`, with a `column`, to read more.")


class Window(Model):
    path: str
    size: int = Field(description="The file's bytes of text, once unpacked.")
    lines: int = Field(description="How many the file has.")
    namesakes: list[str] = Field(description="Other files whose path is the same once it is redacted.")
    results: list[Line]

    @property
    def following(self) -> int | None:
        return self.results[-1].number + 1 if self.results and self.results[-1].number < self.lines else None


def window(
    copy: KeptCopy, path: str, *, line: int = 0, first: int = 0, limit: int = WINDOW_LINES, column: int = 0
) -> Window:
    """From `first`, or else around `line`, which is given at greater length. A `line` of -1 is the last."""
    file = paths.find(copy, path)
    line = file.lines if line < 0 else line
    if max(line, first) > max(file.lines, 1):
        raise NotFound(f"There is no line {max(line, first):,}: the file ends at line {file.lines:,}.")
    start = first or max(min(line - limit // 4, file.lines - limit + 1), 1)
    lines = _lines(copy, file, range(start, start + limit), line, column)
    if lines and not first and lines[-1].number < line:  # the lines before it were too long
        lines = _lines(copy, file, range(line, line + limit), line, column)
    return Window(path=path, size=file.size, lines=file.lines, namesakes=paths.namesakes(copy, path), results=lines)


def column_of(copy: KeptCopy, path: str, line: int, needle: Needle) -> int:
    """Where to open a line that is too long to show whole, so that its first match is in sight."""
    file = paths.find(copy, path)
    text, at = Text(copy, file), copy.offset_of(file.path, line)
    if (end := text.end_of_line(at)) - at <= CHOSEN_CHARACTERS:
        return 0
    marks = needle.marks_in(text.line(at, end)[0])
    return max(marks[0][0] - LEAD, 0) if marks else 0


def indented(line: Line) -> str:
    """Some collectors write a whole object on one line. Empty for a line that is not JSON."""
    try:
        value = json.loads(line.text)
        text = json.dumps(value, indent=2, ensure_ascii=False) if value and isinstance(value, dict) else ""
    except (ValueError, RecursionError):
        return ""
    # Escapes may have hidden a credential from the first pass.
    return redact(clean(text)) if len(text) <= 10 * CHOSEN_CHARACTERS else ""


def _lines(copy: KeptCopy, file: KeptFile, numbers: range, chosen: int, column: int) -> list[Line]:
    text, lines = Text(copy, file), []
    at = top = copy.offset_of(file.path, numbers.start)
    for number in numbers:
        if at >= file.size or at - top > WINDOW_BYTES:
            break
        end = text.end_of_line(at)
        skipped, most = (column, CHOSEN_CHARACTERS) if number == chosen else (0, LINE_CHARACTERS)
        shown, is_cut = text.line(at, end, skipped + most)
        lines.append(Line(number=number, text=shown[skipped:], column=min(skipped, len(shown)), cut=is_cut))
        at = end + 1
    return lines
