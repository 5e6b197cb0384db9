"""A template and a message side by side: what they share, and what stands in place of the rest."""

from collections.abc import Sequence

from matcher.patterns.template import Template
from matcher.text import lexicon
from matcher.text.words import Word

CAUSE_SHARED = 0.7
FAR = 80
"""Words; what stands further from those that agree changes nothing."""
_SLIGHT = lexicon.FUNCTION_WORDS | lexicon.FILLER


class Pairing:
    """`pairs` has, for each of the template's words that the message has too, its position there."""

    def __init__(self, template: Template, seen: Sequence[Word], pairs: dict[int, int]) -> None:
        self.template, self.seen = template, seen
        self.pairs = pairs
        self.in_cause = [position for position in self.pairs if position in template.cause]
        self.last = next((at for at in reversed(pairs) if content(template.words[at : at + 1])), -1)
        self.unseen_end = content(template.words[self.last + 1 :])
        self.seen_end = content(seen[self.pairs.get(self.last, -1) + 1 :][:FAR])

    def shared(self, positions: Sequence[int]) -> float:
        need = self.template.need_of
        return need(position for position in positions if position in self.pairs) / (need(positions) or 1)

    def rarity(self, positions: Sequence[int]) -> float:
        return self.template.rarity_of(position for position in positions if position in self.pairs)

    def clause_of(self, position: int) -> range:
        words = self.template.words
        clause = [at for at, word in enumerate(words) if word.clause == words[position].clause]
        return range(clause[0], clause[-1] + 1)

    def in_place_of(self, position: int) -> Sequence[Word]:
        """What the message has where the template has this word, if words of the same clause agree beside it."""
        words = self.template.words
        reach = 1 if words[position].is_name or len(self.clause_of(position)) == 1 else 0
        near = [at for at in self.pairs if abs(words[at].clause - words[position].clause) <= reach]
        before = max((self.pairs[at] for at in near if at < position), default=None)
        after = min((self.pairs[at] for at in near if at > position), default=None)
        if before is not None:
            stop = before + 4 if after is None else after
            instead = [word for word in self.seen[before + 1 : stop] if word.clause - self.seen[before].clause <= reach]
        elif after is not None:
            nearest = self.seen[max(0, after - 3) : after]
            instead = [word for word in nearest if self.seen[after].clause - word.clause <= reach]
        else:
            return ()
        if words[position].stem in {word.stem for word in instead}:
            return ()
        return [word for word in instead if word.stem not in _SLIGHT and not word.is_code]


def content(words: Sequence[Word]) -> list[Word]:
    wrappers = lexicon.WRAPPERS.positions_in(words)
    return [
        word
        for position, word in enumerate(words)
        if not (word.is_name or position in wrappers or word.stem in _SLIGHT or len(word.letters) <= 1)
    ]
