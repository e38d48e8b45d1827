"""The graph's relations: known, imported and discovered ones, under the names that the user has left them."""

import re
import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from kgbuild.ledger.corrections import MergeRelations, RenameRelation
from kgbuild.ledger.ledger import Ledger
from kgbuild.records.graph import RESERVED_NAMES, Relation

FIRST_OWN_ID = 1000
"""Lower ids are left to pre-trained models, so that a later one with more relations takes no id that is in use."""
LONGEST_NAME = 100


def edge_type(text: str) -> str:
    """Upper snake case: `placeOfBirth`, `place of birth` and an IRI that ends in either give PLACE_OF_BIRTH."""
    if "://" in text:
        text = re.split(r"[/#]", text.rstrip("/#>"))[-1]
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain))
    name = "_".join(words).upper()[-LONGEST_NAME:].strip("_")
    return name if name[:1].isalpha() else f"R_{name}".rstrip("_")


def wikidata_id(spelling: str) -> str | None:
    found = re.fullmatch(r"(?:wdt?:|<?https?://www\.wikidata\.org/.*/)?(P[1-9]\d*)>?", spelling)
    return found[1] if found else None


class Catalogue:
    """A relation's first name is its key in the ledger, and stays so when the user renames it."""

    def __init__(self, known: Sequence[Relation], ledger: Ledger) -> None:
        self._ledger = ledger
        self._known = known
        self._own = {relation.id: relation for relation in ledger.relations()}
        self._renamed: dict[str, str] = {}
        self._merged: dict[str, tuple[str, bool]] = {}
        self.spellings = ledger.spellings()
        self._index()

    def _index(self) -> None:
        # A model that has learned a relation which the workspace had already takes its name over.
        self.by_first_name = {relation.name: relation for relation in (*self._own.values(), *self._known)}

    def add(self, relations: Iterable[Relation]) -> None:
        added = {relation.id: relation for relation in relations}
        self._own |= added
        self._ledger.put_relations(added.values())
        self._index()

    def link_imports(self, spellings: Iterable[str], labels: Mapping[str, str]) -> None:
        """A new spelling means the relation of its Wikidata id or its name, or else a new one."""
        by_wikidata = {relation.wikidata: relation for relation in self.by_first_name.values() if relation.wikidata}
        by_plain_spelling = {spelling.casefold(): name for spelling, name in self.spellings.items()}
        for spelling in spellings:
            if self.spellings.get(spelling) in self.by_first_name:
                continue
            wikidata, name = wikidata_id(spelling), edge_type(labels.get(spelling, spelling))
            match = by_wikidata.get(wikidata) if wikidata else self.by_first_name.get(name)
            if match and match.kind == "imported" and not wikidata and "/" in spelling:
                # Paths and IRIs are exact: two that merely end alike are two relations.
                match = self.by_first_name.get(by_plain_spelling.get(spelling.casefold(), ""))
            if match is None:
                match = Relation(self.next_id(), _unused(name, self.by_first_name), "imported", wikidata)
                self.add([match])
                if wikidata:
                    by_wikidata[wikidata] = match
            self.spellings[spelling] = by_plain_spelling[spelling.casefold()] = match.name
        self._ledger.put_spellings(self.spellings)

    def imported_as(self) -> dict[str, Relation]:
        """The relation behind each spelling of the imported triples."""
        known = self.by_first_name
        return {spelling: known[name] for spelling, name in self.spellings.items() if name in known}

    def next_id(self) -> int:
        return max(self._own, default=FIRST_OWN_ID - 1) + 1

    def every_relation(self) -> list[Relation]:
        return [*self._known, *self._own.values()]

    def rename(self, correction: RenameRelation) -> bool:
        if correction.relation not in self.by_first_name:
            return False
        self._renamed[correction.relation] = correction.name
        return True

    def merge(self, correction: MergeRelations) -> bool:
        if not {correction.source, correction.target} <= self.by_first_name.keys():
            return False
        (source, source_back), (target, target_back) = map(self._merged_into, (correction.source, correction.target))
        if source != target:
            self._merged[source] = (target, correction.reverse ^ source_back ^ target_back)
        return True

    def outcomes(self) -> dict[int, tuple[Relation, bool]]:
        """For every id, the relation that its facts bear after the corrections, and whether their ends swap."""
        standing = [name for name in self.by_first_name if name not in self._merged]
        final: dict[str, Relation] = {}
        taken: set[str] = set()
        for first_name in sorted(standing, key=lambda name: name not in self._renamed):  # the user's names come first
            name = _unused(self._renamed.get(first_name, first_name), taken)
            taken.add(name)
            final[first_name] = replace(self.by_first_name[first_name], name=name)
        targets = {relation.id: self._merged_into(relation.name) for relation in self.every_relation()}
        return {id_: (final[name], reverse) for id_, (name, reverse) in targets.items()}

    def _merged_into(self, name: str) -> tuple[str, bool]:
        reverse = False
        while name in self._merged:
            name, swap = self._merged[name]
            reverse ^= swap
        return name, reverse


def _unused(name: str, taken: Container[str]) -> str:
    candidates = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken and candidate not in RESERVED_NAMES)
