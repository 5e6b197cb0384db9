"""The README and the pages of docs/, read as blocks, code spans, links and anchors.

A comment just above a block says what to do with it:

    (none)                      `sh` is run. So is each `$ ` command of `console`, and its output is compared
    <!-- file: NAME -->         it is saved under that name, for a later command to use
    <!-- not run: REASON -->    it cannot run in a test, so only the names in it are checked

`<!-- run: COMMANDS -->` stands alone, and runs commands that the reader need not see.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
MARK = re.compile(r"<!--\s*(file|not run|run):\s*(\S.*?)\s*-->\s*", re.DOTALL)
# A command goes on after a backslash or a pipe. What follows it, up to the next prompt, is its output.
PROMPTED = re.compile(r"^\$ ((?:.*[\\|]\n)*.*\n)((?:(?!\$ ).*\n)*)", re.MULTILINE)


@dataclass
class Block:
    line: int
    language: str
    text: str
    file: str = ""
    why_not_run: str = ""

    @property
    def commands(self):
        """Each command with the output that the page shows for it, or with None."""
        if self.file or self.language not in ("sh", "console"):
            return []
        if self.language == "sh":
            return [(self.text, None)]
        assert self.text.startswith("$ "), f"the console block at line {self.line} does not start with a prompt"
        return PROMPTED.findall(self.text)


@dataclass
class Page:
    path: Path

    def __str__(self):
        return str(self.path.relative_to(ROOT))

    @cached_property
    def tokens(self):
        return MarkdownIt("commonmark").enable("table").parse(self.path.read_text())

    @cached_property
    def blocks(self):
        found, mark = [], {}
        for token in self.tokens:
            if token.type in ("fence", "code_block"):
                line = token.map[0] + 1
                found.append(Block(line, token.info, token.content, mark.get("file", ""), mark.get("not run", "")))
            marked = token.type == "html_block" and MARK.fullmatch(token.content)
            mark = {marked[1]: marked[2]} if marked else {}
            if "run" in mark:
                found.append(Block(token.map[0] + 1, "sh", mark["run"] + "\n"))
        return found

    @property
    def spans(self):
        return [token.content for token in self._inline("code_inline")]

    @property
    def links(self):
        return [token.attrs.get("href") or token.attrs["src"] for token in self._inline("link_open", "image")]

    @property
    def anchors(self):
        """As GitHub makes them."""
        titles = [self.tokens[at + 1].content for at, token in enumerate(self.tokens) if token.type == "heading_open"]
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    def _inline(self, *types):
        return [child for token in self.tokens for child in token.children or () if child.type in types]


PAGES = [Page(path) for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))]
