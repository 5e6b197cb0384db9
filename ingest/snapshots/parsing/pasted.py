"""Undoes what a terminal, a chat or a browser adds to a copy of objects. Lines keep their numbers."""

import re

NO_BREAK_SPACE = "\xa0".encode()
# Blank lines, comments, the opening of a code fence, and the command after its prompt.
LEAD = re.compile(rb"(?> *+(?:#.*|//.*|```\w*|.{0,100}[$#%>] (?:oc|kubectl) .*)?\n)++")


def unpasted(text: bytes) -> bytes:
    text = text.replace(NO_BREAK_SPACE, b" ")
    if lead := LEAD.match(text):
        text = b"\n" * lead[0].count(b"\n") + text[lead.end() :]
    body, _, last_line = text.rstrip().rpartition(b"\n")
    return body + b"\n" if last_line == b"```" else text
