"""Wording that the pages, the terminal and messages share."""

VERDICTS = {
    "fix_available": "Fix available",
    "fix_in_later_stream": "Fixed in a later stream",
    "should_be_fixed": "Should be fixed in this version",
    "no_fix": "No fix recorded",
    "unknown": "Unknown",
}


def counted(number: int, noun: str) -> str:
    plural = "es" if noun.endswith(("ch", "ss")) else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"
