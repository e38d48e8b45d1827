"""The parts of a person's name, and when two names can be one person's."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from kgbuild.entities.lexicon import GIVEN_NAMES, NICKNAMES
from kgbuild.entities.names import name_words

SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv"})
TITLES: dict[str, str | None] = {
    **dict.fromkeys(["mr", "sir", "lord", "king", "prince"], "male"),
    **dict.fromkeys(["mrs", "ms", "miss", "dame", "lady", "queen", "princess"], "female"),
    **dict.fromkeys(["dr", "prof", "professor", "president", "senator", "sen", "governor", "gov", "rep", "rev"]),
    **dict.fromkeys(["judge", "justice", "general", "gen", "mayor", "secretary", "chancellor", "captain"]),
}
_NICKNAME = re.compile(r'\s["(]([^"()]+)[")](?=\s)')


class PersonName(NamedTuple):
    words: tuple[str, ...]
    suffix: str
    nicknames: frozenset[str]

    @property
    def given_names(self) -> frozenset[str]:
        return self.nicknames | NICKNAMES.get(self.words[0], frozenset()) | {self.words[0]}

    @property
    def gender(self) -> str | None:
        return GIVEN_NAMES.get(self.words[0]) if len(self.words) > 1 else None

    @property
    def key(self) -> str:
        return " ".join([*self.words, self.suffix]).strip()

    def everyday_forms(self, called: str | None) -> list[str]:
        """What a formal name is shortened to: "Joe Biden" for "Joseph Robinette Biden Jr.".

        With the surname that the person is `called` by, a middle name may be the one in use: "Ted Cruz".
        A birth name that has given way to another is never shortened: Michael Keaton is not "Michael Douglas".
        """
        is_in_use = called is None or called in self.words or called in self.given_names
        if len(self.words) < 2 or self.suffix == "sr" or not is_in_use:
            return []
        surname, givens = self.words[-1], set(self.given_names)
        if called and called in self.words[1:]:
            middles = [word for word in self.words[1 : self.words.index(called, 1)] if len(word) > 1]
            surname, givens = called, givens.union(middles, *(NICKNAMES.get(word, ()) for word in middles))
        return [f"{given} {surname}" for given in sorted(givens)]

    def maiden_forms(self) -> list[str]:
        """ "Michelle Robinson" for "Michelle LaVaughn Robinson Obama"."""
        if self.gender != "female" or len(self.words) < 3 or self.words[-2] in GIVEN_NAMES or len(self.words[-2]) < 3:
            return []
        return [f"{self.words[0]} {self.words[-2]}", " ".join(self.words[:-1])]


@lru_cache(maxsize=100_000)
def person_name(name: str) -> PersonName:
    nicknames = frozenset(word for found in _NICKNAME.findall(name) for word in name_words(found)[:1])
    words = name_words(_NICKNAME.sub("", name).replace(".", ". ")) or (name,)
    suffixed = len(words) > 1 and words[-1] in SUFFIXES
    return PersonName(words[:-1] if suffixed else words, words[-1] if suffixed else "", nicknames)


def likely_forms(guesses: Iterable[str], spellings: Iterable[str]) -> list[str]:
    """Of the guessed short names, those that agree with the ones that the text writes: Tom Brady is no "Pat Brady"."""
    written = [name for name in map(person_name, spellings) if len(name.words) > 1 and name.words[0] not in TITLES]
    short = [name for name in written if all(len(word) == 1 for word in name.words[1:-1])]
    if any(name.suffix == "jr" for name in short):  # without it, the name is his father's
        return []

    def agrees(guess: PersonName) -> bool:
        rivals = [name for name in short if name.words[-1] == guess.words[-1]]
        return not rivals or any(name.given_names & guess.given_names for name in rivals)

    return [guess for guess in guesses if agrees(person_name(guess))]


def usual_word(spellings: Mapping[str, int]) -> str | None:
    """The one word by which a person is usually named, if there is one."""
    commonest = max(sorted(spellings), key=spellings.__getitem__)
    words = person_name(commonest).words
    return words[0] if len(words) == 1 and spellings[commonest] > 1 else None


def is_fuller_form(short: PersonName, full: PersonName) -> bool:
    """Whether two names of two words or more agree in all that both give. "Sr." is never left out."""
    if short.suffix != full.suffix and (short.suffix or full.suffix == "sr"):
        return False
    if short.words[-1] != full.words[-1] or len(short.words) > len(full.words):
        return False
    middles, own = full.words[1:-1], short.words[1:-1]
    if full.gender == "female" and own == middles[-1:]:  # a maiden name without the middle names before it
        middles = own
    if own and not (len(own) == len(middles) and all(a in (b, b[0]) for a, b in zip(own, middles, strict=True))):
        return False
    return short.words[0] in full.given_names or short.words[0] == full.words[0][0]


def is_part_of(short: PersonName, full: PersonName) -> bool:
    """Whether one name is the other's surname, of any length, or its given name."""
    if len(short.words) >= len(full.words) or short.suffix not in ("", full.suffix):
        return False
    return short.words == full.words[-len(short.words) :] or (
        len(short.words) == 1 and not short.suffix and short.words[0] in full.given_names
    )
