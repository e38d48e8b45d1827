"""Path rules counted in Wikidata, for graphs too small to show their own."""

from collections.abc import Iterable, Mapping
from importlib.resources import files

from kgbuild.completion.graph import Vocabulary
from kgbuild.completion.paths import Record, Rule
from kgbuild.records.graph import Relation

BACKWARDS = "^"
"""Marks a property read from object to subject, as in SPARQL."""


def prior_rules(relations: Iterable[Relation], vocabulary: Vocabulary) -> dict[Rule, tuple[int, int]]:
    """The shipped rules that this graph has the relations for, each from both ends, with their hits and cases."""
    labels: dict[str, int] = {}
    for relation in sorted(relations, key=lambda relation: relation.id):
        if relation.wikidata and (label := vocabulary.forward_labels.get(relation.id)) is not None:
            labels.setdefault(relation.wikidata, label)
            labels.setdefault(BACKWARDS + relation.wikidata, int(vocabulary.inverses[label]))
    rules = {}
    for line in files(__package__).joinpath("priors.tsv").read_text("utf-8").splitlines()[1:]:
        head, path, hits, cases = line.split("\t")
        if all(step in labels for step in (head, *path.split())):
            rule = tuple(labels[step] for step in (head, *path.split()))
            mirrored = tuple(vocabulary.inverses[[rule[0], *rule[:0:-1]]].tolist())
            rules[rule] = rules[mirrored] = int(hits), int(cases)
    return rules


def with_priors(rules: Mapping[Rule, Record], priors: Mapping[Rule, tuple[int, int]]) -> dict[Rule, Record]:
    return {rule: Record(*rules.get(rule, Record())[:2], *priors.get(rule, (0, 0))) for rule in {*rules, *priors}}
