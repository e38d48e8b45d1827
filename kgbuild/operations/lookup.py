"""From a name that the user typed to an entity or a relation."""

from collections.abc import Iterable, Sequence

from kgbuild.entities.names import name_key
from kgbuild.entities.people import person_name
from kgbuild.errors import UnknownNameError
from kgbuild.ledger.snapshot import Snapshot
from kgbuild.operations.catalogue import edge_type, wikidata_id
from kgbuild.records.graph import Entity, Relation
from kgbuild.records.progress import Reporter

SUGGESTIONS = 5
SHOWN_CHARACTERS = 80


def candidates(snapshot: Snapshot, name: str, *, literal: bool = False) -> list[Entity]:
    """The entities that a name, an alias or an id may mean, the likeliest first.

    A name beats an alias, and then the best connected wins. A person's bare surname counts as an alias, since whoever
    types "Obama" hardly means the stray one that a document left unresolved; unless `literal`, as for corrections.
    """
    name = name.encode(errors="replace").decode().strip()
    key = name_key(name)

    def rank(found: tuple[Entity, int]) -> tuple[bool, bool, bool, int, bool]:
        entity, degree = found
        is_full = literal or (degree > 0 and (entity.type != "Person" or " " in entity.name))
        is_named = name_key(entity.name) == key
        return (
            is_full and entity.name == name,
            is_full and is_named,
            is_full and name in entity.aliases,
            degree,
            is_named,
        )

    bearers = snapshot.bearers(key) or ([] if literal else _formally_named(snapshot, key))
    found = [entity for entity, _ in sorted(bearers, key=rank, reverse=True)]
    return found or list(snapshot.entities([name]).values())


def _formally_named(snapshot: Snapshot, key: str) -> list[tuple[Entity, int]]:
    """A biography may say only "Edward Thomas Hardy" and "Hardy", and its reader "Tom Hardy"."""
    surname = key.rpartition(" ")[2]
    return [
        (entity, degree)
        for entity, degree in snapshot.bearers(surname)
        if entity.type == "Person" and key in person_name(entity.name).everyday_forms(surname)
    ]


def find_entity(
    snapshot: Snapshot, name: str, reporter: Reporter, *, literal: bool = False, besides: Entity | None = None
) -> Entity:
    found = candidates(snapshot, name, literal=literal)
    if not found:
        near = _nearest(name_key(name), snapshot.name_keys())
        names = (candidates(snapshot, key)[0].name for key in near)
        raise UnknownNameError(f"No entity is called {_quoted(name)}.{_suggestion(names)}")
    best, *others = [entity for entity in found if entity != besides] or found
    rivals = [other for other in others if best.name != name or other.name == name]
    if rivals:
        listed = ", ".join(f"{_short(other.name)} ({other.type}, id {other.id})" for other in rivals[:SUGGESTIONS])
        reporter.warn(f"Taking {_quoted(name)} as {_short(best.name)} ({best.type}). It may also mean {listed}.")
    return best


def relation_named(snapshot: Snapshot, name: str) -> tuple[Relation, bool] | None:
    """The relation, and whether that name read it the other way round before it was merged."""
    current = {relation.name: (relation.id, False) for relation in snapshot.overview.relations}
    known = snapshot.overview.relation_aliases | current
    for spelling in (name, wikidata_id(name), edge_type(name)):
        if spelling in known:
            relation_id, reverse = known[spelling]
            return snapshot.relations[relation_id], reverse
    return None


def find_relation(snapshot: Snapshot, name: str) -> tuple[Relation, bool]:
    if found := relation_named(snapshot, name):
        return found
    near = _nearest(edge_type(name), [relation.name for relation in snapshot.overview.relations])
    raise UnknownNameError(f"No relation is called {_quoted(name)}.{_suggestion(near)} `kgbuild relations` lists them.")


def _nearest(key: str, keys: Sequence[str]) -> list[str]:
    """Misspellings first; then names that hold, or are held by, the one asked for."""
    from rapidfuzz import fuzz, process

    key = key[:SHOWN_CHARACTERS]
    searches = ((fuzz.ratio, 75), (fuzz.token_set_ratio, 90), (fuzz.ratio, 40))
    found = (
        process.extract(key, keys, scorer=scorer, score_cutoff=least, limit=SUGGESTIONS) for scorer, least in searches
    )
    return list(dict.fromkeys(match for matches in found for match, _, _ in matches))[:SUGGESTIONS]


def _suggestion(names: Iterable[str]) -> str:
    listed = "; ".join(map(_short, dict.fromkeys(names)))
    return f" The nearest names are: {listed}." if listed else ""


def _short(name: str) -> str:
    return name if len(name) <= SHOWN_CHARACTERS else f"{name[:SHOWN_CHARACTERS]}…"


def _quoted(name: str) -> str:
    return f'"{_short(name)}"'
