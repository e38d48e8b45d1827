"""Rebuilds the rule priors that ship with completion: `python -m benchmarks.completion_priors DATA`.

Rules are counted in three graphs with Wikidata's properties. No pair of entities in a benchmark's validation or test
split is among their facts, and nothing of `redocred-dev`.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import kgbuild.completion
from kgbuild.completion.graph import index_graph
from kgbuild.completion.path_mining import count_rules
from kgbuild.completion.paths import DOUBT
from kgbuild.completion.priors import BACKWARDS
from kgbuild.completion.records import Knowledge, KnownFact
from kgbuild.connectors.models import load_model
from kgbuild.records.graph import Entity
from training.datasets import rows, tab_rows

INVERSES = {"P22": "P40", "P25": "P40", "P150": "P131", "P156": "P155", "P355": "P749", "P527": "P361"}
INVERSES |= {"P674": "P1441", "P710": "P1344", "P1366": "P1365", "P1376": "P36"}
MIN_HITS, MIN_CONFIDENCE = 5, 0.25

# Mining these graphs yields some 600 rules. Most hold only in a short document ("an organization's chair is its
# country's head of state") or restate a fact. These are the paths, model-screened, that carry over to other graphs.
PATHS = {
    "CHILD": "SPOUSE CHILD, CHILD SIBLING",
    "SIBLING": "SIBLING SIBLING, ^CHILD CHILD",
    "SPOUSE": "CHILD ^CHILD",
    "PLACE_OF_BIRTH": "SIBLING PLACE_OF_BIRTH",
    "RESIDENCE": "PLACE_OF_BIRTH, PLACE_OF_DEATH, SPOUSE RESIDENCE",
    "WORK_LOCATION": "EMPLOYER HEADQUARTERS_LOCATION, RESIDENCE, ^HEAD_OF_GOVERNMENT",
    "COUNTRY_OF_CITIZENSHIP": "^HEAD_OF_STATE, PLACE_OF_BIRTH COUNTRY, PLACE_OF_BIRTH LOCATED_IN COUNTRY, "
    "PLACE_OF_DEATH COUNTRY, RESIDENCE COUNTRY, WORK_LOCATION COUNTRY, EDUCATED_AT COUNTRY, EMPLOYER COUNTRY, "
    "MEMBER_OF COUNTRY, MEMBER_OF_POLITICAL_PARTY COUNTRY, MILITARY_BRANCH COUNTRY, ^HEAD_OF_GOVERNMENT COUNTRY, "
    "SPOUSE COUNTRY_OF_CITIZENSHIP, SIBLING COUNTRY_OF_CITIZENSHIP, CHILD COUNTRY_OF_CITIZENSHIP, "
    "^CHILD COUNTRY_OF_CITIZENSHIP",
    "LANGUAGES_SPOKEN": "COUNTRY_OF_CITIZENSHIP OFFICIAL_LANGUAGE, PLACE_OF_BIRTH OFFICIAL_LANGUAGE, "
    "RESIDENCE OFFICIAL_LANGUAGE, SPOUSE LANGUAGES_SPOKEN, SIBLING LANGUAGES_SPOKEN, ^CHILD LANGUAGES_SPOKEN",
    "ETHNIC_GROUP": "SIBLING ETHNIC_GROUP, ^CHILD ETHNIC_GROUP",
    "RELIGION": "SIBLING RELIGION, ^CHILD RELIGION, PARENT_ORGANIZATION RELIGION",
    "MEMBER_OF": "MEMBER_OF PARENT_ORGANIZATION",
    "EMPLOYER": "^CHIEF_EXECUTIVE_OFFICER, ^FOUNDED_BY, EMPLOYER PARENT_ORGANIZATION",
    "FIELD_OF_WORK": "INFLUENCED_BY FIELD_OF_WORK",
    "CONFLICT": "CONFLICT PART_OF",
    "LEAGUE": "MEMBER_OF_SPORTS_TEAM LEAGUE",
    "SPORT": "MEMBER_OF_SPORTS_TEAM SPORT, LEAGUE SPORT",
    "LOCATED_IN": "LOCATED_IN LOCATED_IN, ^CAPITAL, ^CAPITAL LOCATED_IN, PART_OF LOCATED_IN, "
    "HEADQUARTERS_LOCATION LOCATED_IN, LOCATED_ON_TERRAIN_FEATURE LOCATED_IN",
    "COUNTRY": "LOCATED_IN COUNTRY, LOCATED_IN LOCATED_IN COUNTRY, ^CAPITAL COUNTRY, CAPITAL COUNTRY, PART_OF COUNTRY, "
    "HEADQUARTERS_LOCATION COUNTRY, LOCATION COUNTRY, LOCATION_OF_FORMATION COUNTRY, PARENT_ORGANIZATION COUNTRY, "
    "OWNED_BY COUNTRY, OPERATOR COUNTRY, LEAGUE COUNTRY, AIRLINE_HUB COUNTRY, APPLIES_TO_JURISDICTION COUNTRY, "
    "CHAIRPERSON COUNTRY_OF_CITIZENSHIP, LOCATED_ON_TERRAIN_FEATURE COUNTRY, MOUTH_OF_THE_WATERCOURSE COUNTRY",
    "CONTINENT": "LOCATED_IN CONTINENT, COUNTRY CONTINENT, PART_OF CONTINENT, CAPITAL CONTINENT, "
    "SHARES_BORDER_WITH CONTINENT",
    "APPLIES_TO_JURISDICTION": "^LEGISLATIVE_BODY",
    "HEADQUARTERS_LOCATION": "LOCATION_OF_FORMATION, PARENT_ORGANIZATION HEADQUARTERS_LOCATION",
    "LOCATION_OF_FORMATION": "HEADQUARTERS_LOCATION",
    "OWNED_BY": "OWNED_BY OWNED_BY, OWNED_BY PARENT_ORGANIZATION, PARENT_ORGANIZATION OWNED_BY, DEVELOPER",
    "PARENT_ORGANIZATION": "PARENT_ORGANIZATION PARENT_ORGANIZATION",
    "PART_OF": "PART_OF PART_OF",
    "COUNTRY_OF_ORIGIN": "AUTHOR COUNTRY_OF_CITIZENSHIP, PERFORMER COUNTRY_OF_CITIZENSHIP, PERFORMER COUNTRY, "
    "COMPOSER COUNTRY_OF_CITIZENSHIP, DIRECTOR COUNTRY_OF_CITIZENSHIP, CAST_MEMBER COUNTRY_OF_CITIZENSHIP, "
    "DEVELOPER COUNTRY, MANUFACTURER COUNTRY, PUBLISHER COUNTRY, ORIGINAL_NETWORK COUNTRY, RECORD_LABEL COUNTRY, "
    "PART_OF COUNTRY_OF_ORIGIN, PART_OF_THE_SERIES COUNTRY_OF_ORIGIN, FOLLOWS COUNTRY_OF_ORIGIN, "
    "^FOLLOWS COUNTRY_OF_ORIGIN",
    "LANGUAGE_OF_WORK": "COUNTRY_OF_ORIGIN OFFICIAL_LANGUAGE",
    "PERFORMER": "PART_OF PERFORMER, FOLLOWS PERFORMER, ^FOLLOWS PERFORMER",
    "RECORD_LABEL": "PERFORMER RECORD_LABEL, PART_OF RECORD_LABEL, MEMBER_OF RECORD_LABEL, FOLLOWS RECORD_LABEL, "
    "^FOLLOWS RECORD_LABEL",
    "PRODUCER": "PART_OF PRODUCER",
    "PUBLICATION_DATE": "PART_OF PUBLICATION_DATE",
    "ORIGINAL_NETWORK": "PART_OF ORIGINAL_NETWORK, PART_OF_THE_SERIES ORIGINAL_NETWORK",
    "CREATOR": "PRESENT_IN_WORK AUTHOR, PRESENT_IN_WORK CREATOR",
    "PRESENT_IN_WORK": "SPOUSE PRESENT_IN_WORK, SIBLING PRESENT_IN_WORK, CHILD PRESENT_IN_WORK, ^CHILD PRESENT_IN_WORK",
    "DEVELOPER": "PART_OF DEVELOPER, PART_OF_THE_SERIES DEVELOPER, FOLLOWS DEVELOPER, ^FOLLOWS DEVELOPER",
    "PUBLISHER": "PART_OF_THE_SERIES PUBLISHER",
    "PLATFORM": "PART_OF_THE_SERIES PLATFORM, FOLLOWS PLATFORM",
    "SCREENWRITER": "DIRECTOR",
}

Statement = tuple[str, str, str]


def wikidata(data: Path) -> list[Statement]:
    tested = set()
    for benchmark in ("codex-s", "fb15k-237"):
        folder = data / "triples" / benchmark
        names = {row[0]: row[1].casefold() for row in tab_rows(folder / "names")}
        for subject, _, object_ in tab_rows(folder / "valid") + tab_rows(folder / "test"):
            tested.add(frozenset((names.get(subject), names.get(object_))))
    facts = tab_rows(data / "triples/wikidata-named")
    return [(s, r, o) for s, r, o in facts if frozenset((s.casefold(), o.casefold())) not in tested]


def redocred(data: Path) -> list[Statement]:
    """Each document is a small graph of its own."""
    documents = enumerate(rows(data / "documents/redocred-train"))
    return [(f"{number}/{s}", r, f"{number}/{o}") for number, row in documents for s, r, o in row["facts"]]


def count(statements: Iterable[Statement]) -> Iterator[tuple[tuple[str, str], tuple[int, int]]]:
    """Each listed rule as the table spells it, with its hits and cases."""
    relations = load_model().relations
    ids = {relation.wikidata: relation.id for relation in relations}
    turned = ((o, INVERSES[r], s) if r in INVERSES else (s, r, o) for s, r, o in statements)
    facts = [KnownFact(s, ids[r], o) for s, r, o in turned if r in ids]
    entities = [Entity(name, name, "Thing") for name in {end for fact in facts for end in (fact.subject, fact.object)}]
    graph = index_graph(Knowledge(entities, relations, facts))
    labels, spellings = {}, {}
    for relation in relations:
        for way, mark in enumerate(("", BACKWARDS)):
            label = labels[mark + relation.name] = graph.vocabulary.forward_labels[relation.id] + way
            spellings[label] = mark + relation.wikidata
    rules = {
        tuple(labels[step] for step in (head, *path.split()))
        for head, paths in PATHS.items()
        for path in paths.split(",")
    }
    for rule, record in count_rules(graph.facts, list(rules), samples=20_000, breadth=1000).items():
        if rule in rules and record.hits >= MIN_HITS:
            yield (spellings[rule[0]], " ".join(map(spellings.get, rule[1:]))), record[:2]


def main(data: Path) -> None:
    """Every source misses true facts, so a rule keeps its count from the one where it does best."""
    counts: dict[tuple[str, str], tuple[int, int]] = {}
    for statements in (wikidata(data), redocred(data), tab_rows(data / "triples/codex-s/train")):
        for rule, found in count(statements):
            counts[rule] = max(counts.get(rule, found), found, key=confidence)
    kept = [(*rule, *found) for rule, found in sorted(counts.items()) if confidence(found) >= MIN_CONFIDENCE]
    table = "".join("\t".join(map(str, row)) + "\n" for row in [("relation", "path", "hits", "cases"), *kept])
    Path(kgbuild.completion.__file__).with_name("priors.tsv").write_text(table, encoding="utf-8")
    print(f"{len(kept)} rules")


def confidence(found: tuple[int, int]) -> float:
    return found[0] / (found[1] + DOUBT)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
