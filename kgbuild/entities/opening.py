"""The name with which a document opens, which is likely to be what it is about."""

from collections.abc import Sequence

from kgbuild.entities.discourse import Occurrence
from kgbuild.entities.names import name_words
from kgbuild.entities.people import is_fuller_form, person_name

OPENING_SENTENCES = 3
MOST_FRAGMENTS = 12


def find_opening(names: Sequence[Occurrence]) -> Occurrence | None:
    return _past_debris(_past_heading(_first_prominent(names, 0), names), names)


def _first_prominent(names: Sequence[Occurrence], start: int) -> Occurrence | None:
    early = [name for name in names if start <= name.place[0] < start + OPENING_SENTENCES][:8]
    early = [name for name in early if name.mention.type not in ("Date", "Role")]
    return next((name for name in early if name.prominence >= 0.6 or name.mention.start <= 1), None)


def _past_heading(opening: Occurrence | None, names: Sequence[Occurrence]) -> Occurrence | None:
    """A heading gives a person's everyday name, and the first sentence the formal one."""
    if not opening or opening.mention.end < len(opening.sentence) - 1 or opening.mention.start:
        return opening
    formal = _first_prominent(names, opening.place[0] + 1)
    if not formal or not formal.thing or not opening.thing or formal.mention.type != "Person":
        return opening
    short, full = person_name(opening.text), person_name(formal.text)
    if formal.thing is opening.thing or not (is_fuller_form(short, full) or set(short.words) < set(full.words)):
        return opening
    formal.thing.absorb(opening.thing)
    return formal


def _past_debris(opening: Occurrence | None, names: Sequence[Occurrence]) -> Occurrence | None:
    """A byline, a caption or what is left of a menu may stand before the prose, and name something of no weight."""
    prose = next((name.place[0] for name in names if name.sentence[-1].text == "."), 0)
    if (opening and opening.place[0] >= prose) or prose > MOST_FRAGMENTS:
        return opening

    def uses(name: Occurrence | None) -> int:
        words = set(name_words(name.text)) if name else set()
        return sum(words.issuperset(name_words(other.text)) for other in names)

    rival = _first_prominent(names, prose)
    return rival if uses(rival) > 3 * max(uses(opening), 1) else opening
