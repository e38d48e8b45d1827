"""The graph's entities: those resolved from text, joined by imported ones, and then corrected by the user."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from kgbuild.entities.names import name_key
from kgbuild.entities.resolution import resolve_entities
from kgbuild.ledger.corrections import EntityKey, MergeEntities, SplitEntity, is_among
from kgbuild.records.analysis import Referent
from kgbuild.records.graph import Entity

IMPORTED_TYPE = "Thing"


class Directory:
    def __init__(self, referents: Mapping[str, Sequence[Referent]]) -> None:
        entities, self.of_referents = resolve_entities(referents)
        self.entities = {entity.id: entity for entity in entities}
        self.of_identifiers: dict[str, str] = {}
        """The entity behind each identifier of the imported triples."""
        self._referents = referents
        self._successors: dict[str, str] = {}

    def link_imports(self, identifiers: Iterable[str], names: Mapping[str, str]) -> None:
        """Identifiers that the user's file gives one name are known to differ, so none of them is the text's."""
        named = {identifier: names.get(identifier, identifier) for identifier in identifiers}
        bearers = Counter(named.values())
        things = []
        for identifier, name in named.items():
            namesakes = self._bearers(name) if bearers[name] == 1 and self._referents else []
            if len(namesakes) == 1:
                entity = _with_aliases(self.entities[namesakes[0].id], (name, identifier))
                self.entities[entity.id] = entity
            else:
                entity = _with_aliases(Entity(_made_id(IMPORTED_TYPE, identifier), name, IMPORTED_TYPE), (identifier,))
                things.append(entity)
            self.of_identifiers[identifier] = entity.id
        for entity in things:
            self._add(entity)

    def find(self, key: EntityKey) -> Entity | None:
        """The entity that a correction means, whose name or type later documents may have changed."""
        if entity := self._living(key.id):
            return entity
        may_change_type = " " in key.name or key.type == IMPORTED_TYPE
        heirs = [
            entity
            for entity in self._bearers(key.name)
            # One with the very same single word and type but another id is a bare surname from some other document.
            if (entity.name != key.name or " " in key.name if entity.type == key.type else may_change_type)
        ]
        heirs = [entity for entity in heirs if entity.type == key.type] or heirs
        return heirs[0] if len(heirs) == 1 else None

    def merge(self, correction: MergeEntities) -> bool:
        source, target = self.find(correction.source), self.find(correction.target)
        if source is None or target is None:
            return False
        if source.id != target.id:
            kind = source.type if target.type == IMPORTED_TYPE else target.type
            self._add(_with_aliases(replace(target, type=kind), (source.name, *source.aliases)))
            self._retire(source.id, target.id)
        return True

    def split(self, correction: SplitEntity) -> bool:
        entity = self.find(correction.entity)
        if entity is None:
            return False
        places = [(path, index) for path, ids in self.of_referents.items() for index in _positions(ids, entity.id)]
        moved = {place for place in places if is_among(place[0], correction.documents)}
        if not moved:
            return False
        namesakes = (other for other in self._bearers(correction.name) if other.name == correction.name)
        target = next(namesakes, Entity(_made_id("split", correction.name), correction.name, entity.type))
        if target.id == entity.id:
            return False
        for path, index in moved:
            self.of_referents[path][index] = target.id
        moved_spellings, kept_spellings = self._spellings(moved), self._spellings(set(places) - moved)
        self._add(_with_aliases(target, sorted(moved_spellings)))
        if len(moved) == len(places) and entity.id not in self.of_identifiers.values():
            self._retire(entity.id, target.id)
        else:
            lost = moved_spellings - kept_spellings
            self._add(replace(entity, aliases=tuple(alias for alias in entity.aliases if alias not in lost)))
        return True

    def _spellings(self, places: Iterable[tuple[str, int]]) -> set[str]:
        return {spelling for path, index in places for spelling in self._referents[path][index].spellings}

    def _add(self, entity: Entity) -> None:
        self.entities[entity.id] = entity
        if "_ids_by_name" in vars(self):
            _index(self._ids_by_name, entity)

    def _retire(self, old: str, new: str) -> None:
        del self.entities[old]
        self._successors[old] = new
        for ids in self.of_referents.values():
            for index in _positions(ids, old):
                ids[index] = new
        self.of_identifiers |= {identifier: new for identifier, id_ in self.of_identifiers.items() if id_ == old}

    def _living(self, entity_id: str) -> Entity | None:
        while entity_id not in self.entities and entity_id in self._successors:
            entity_id = self._successors[entity_id]
        return self.entities.get(entity_id)

    def _bearers(self, name: str) -> list[Entity]:
        """Those that have exactly this name; failing that, in another form; failing that, as an alias."""
        key = name_key(name)
        found = list(
            {entity.id: entity for entity in map(self._living, self._ids_by_name.get(key, ())) if entity}.values()
        )
        return (
            [entity for entity in found if entity.name == name]
            or [entity for entity in found if name_key(entity.name) == key]
            or found
        )

    @cached_property
    def _ids_by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = defaultdict(list)
        for entity in self.entities.values():
            _index(index, entity)
        return index


def _index(ids_by_name: dict[str, list[str]], entity: Entity) -> None:
    """One word of a longer name, such as a surname, identifies nobody."""
    words = entity.name.casefold().split()
    for name in (entity.name, *(alias for alias in entity.aliases if alias.casefold() not in words)):
        ids_by_name[name_key(name)].append(entity.id)


def _positions(ids: list[str], wanted: str) -> list[int]:
    return [index for index, id_ in enumerate(ids) if id_ == wanted] if wanted in ids else []


def _with_aliases(entity: Entity, more: Iterable[str]) -> Entity:
    return replace(
        entity, aliases=tuple(name for name in dict.fromkeys((*entity.aliases, *more)) if name != entity.name)
    )


def _made_id(origin: str, name: str) -> str:
    return hashlib.blake2b(f"{origin}\0{name}".encode(), digest_size=8).hexdigest()
