"""Open cards that collide, as they can when written by hand or joined from two machines."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from memdeck.cards.candidate import Candidate
from memdeck.cards.gist import LEAST_OVERLAP_TO_DISAGREE, gist, subject
from memdeck.cards.library import Card, collide


def collisions(
    cards: Iterable[Card], are_settled: Callable[[Card, Card], bool]
) -> Iterator[tuple[Card, Card]]:
    """Each card that the inbox would have held back, after an older one that it collides with."""
    in_order = sorted((card for card in cards if not card.closed), key=lambda card: (card.since, card.path))
    by_key: dict[str, Card] = {}
    by_title: dict[tuple[str, frozenset[str]], list[int]] = defaultdict(list)
    by_stem: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, card in enumerate(in_order):
        namesakes = by_title[card.context, subject(card.title)]
        sharing = [by_stem[card.context, stem] for stem in subject(card.text)]
        enough = LEAST_OVERLAP_TO_DISAGREE * len(sharing)
        near = [other for other, shared in Counter(chain(*sharing)).items() if shared >= enough]
        said = Candidate(card.title, card.text, card.type, context=card.context, key=card.key)
        others = (in_order[other] for other in sorted({*namesakes, *near}))
        rivals = (other for other in others if gist(other.text) != gist(card.text) and collide(other, said))
        if rival := by_key.get(card.key.casefold()) or next(
            (r for r in rivals if not are_settled(r, card)), None
        ):
            yield rival, card
        for holders in (namesakes, *sharing):
            holders.append(at)
        if card.key:
            by_key.setdefault(card.key.casefold(), card)
