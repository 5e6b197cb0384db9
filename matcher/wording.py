"""Wording that the pages, the terminal and messages share."""


def counted(number: int, noun: str) -> str:
    plural = "es" if noun.endswith(("ch", "ss")) else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"
