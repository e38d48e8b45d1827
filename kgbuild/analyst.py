"""Runs the stages that look at one document: parsing, mentions, coreference, paths and the extractor's scores."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from kgbuild.entities.coreference import resolve_mentions
from kgbuild.entities.discourse import Occurrence, Reading, Thing
from kgbuild.entities.lexicon import STATES
from kgbuild.entities.naming import canonical_name
from kgbuild.entities.spans import TermFinder, settle_mentions
from kgbuild.errors import UsageError
from kgbuild.extraction.states import EXTRA_STATES, OPEN, SAME, relation_of, state_of
from kgbuild.extraction.tags import PERSONAL_PRONOUNS, decode_mentions
from kgbuild.pairing.candidates import ATTRIBUTES, candidate_pairs
from kgbuild.pairing.factuality import is_asserted
from kgbuild.pairing.features import hashed, pair_features
from kgbuild.pairing.ownership import is_anothers
from kgbuild.pairing.paths import Paths
from kgbuild.pairing.predicates import predicate_of
from kgbuild.parsing.sentences import parse_documents
from kgbuild.pretrained_model import PretrainedModel
from kgbuild.records.analysis import Analysis, Pair, Passage
from kgbuild.records.mentions import Mention, mention_at
from kgbuild.records.text import Document, Parser, Sentence, Term

LEAST_LOGIT = -2.0
MOST_DOUBTED, MOST_IMPLIED = 0.5, 4.0
"""What a reader would infer may settle a doubtful statement, but may neither stand in for one nor undo it."""
MAX_UNSCORED_STEPS = 3
"""A pair that the extractor rules out is still a textual relation worth keeping if its path is this short."""
MOST_IMPLIED_OF_PEOPLE = 1.0
"""In a long article, a person is named beside many a country and party that is not theirs."""
TERM_LOGIT = 4.0
"""The extractor learned on names. Between two of the user's terms, a plain clause is trusted without it."""
STAND_INS = {"X": "Alex", "Y": "Chester"}


class _Scored(NamedTuple):
    paths: Paths
    scores: dict[tuple[int, int], dict[int, float]]


class Analyst:
    def __init__(self, parser: Parser, model: PretrainedModel, terms: Sequence[Term] = ()) -> None:
        self._parser, self._model, self._terms = parser, model, TermFinder(terms)
        self._names = {relation.id: relation.name for relation in model.relations}

    def analyse(self, documents: Sequence[Document]) -> Iterator[Analysis]:
        return map(self.analyse_parsed, parse_documents(self._parser, documents))

    def analyse_parsed(self, sentences: Sequence[Sentence]) -> Analysis:
        read = [self._read(sentence) for sentence in sentences]
        readings = [reading for reading, _ in read]
        occurrences, referents = resolve_mentions(readings)
        numbers = {thing: number for number, thing in enumerate(referents)}
        cited = [number for number, row in enumerate(occurrences) if any(seen.thing for seen in row)]
        passages = {sentence: passage for passage, sentence in enumerate(cited)}
        pairs = [
            pair
            for sentence in cited
            for pair in _pairs(read[sentence][1], occurrences[sentence], numbers, passages, self._names)
        ]
        return Analysis(
            [Passage(sentences[sentence][0].start, sentences[sentence][-1].end) for sentence in cited],
            [own._replace(passages=tuple(passages[number] for number in own.passages)) for own in referents.values()],
            list(self._embedded(pairs)),
        )

    def _embedded(self, pairs: Sequence[Pair]) -> Iterator[Pair]:
        """Adds each path's embedding, and its scores for the relations that `pretrain` taught GloRE alone."""
        rows = {path: row for row, path in enumerate(dict.fromkeys(pair.path for pair in pairs if pair.path))}
        embeddings = self._model.embed_paths(list(rows))
        first_added = self._model.extractor.states
        added = self._model.combination.log_odds(embeddings, first_added)
        for pair in pairs:
            if pair.path:
                row = rows[pair.path]
                for state in np.flatnonzero(added[row] > LEAST_LOGIT).tolist() if added.size else ():
                    pair.scores[first_added + state] = round(float(added[row, state]), 2)
                pair = pair._replace(embedding=embeddings[row].astype(np.float16).tobytes())
            yield pair

    def _read(self, sentence: Sentence) -> tuple[Reading, _Scored]:
        terms = self._terms.find(sentence)
        if not terms and not _may_name_something(sentence):
            return Reading(sentence, [], {}), _Scored(Paths((), []), {})
        encoding = self._model.extractor.encode(sentence)
        mentions = settle_mentions(sentence, decode_mentions(sentence, encoding.tags), terms)
        paths, pairs = Paths(sentence, mentions), candidate_pairs(mentions)
        if not pairs:
            return Reading(sentence, mentions, {}), _Scored(paths, {})
        stated, implied, _ = self._model.extractor.score(encoding, paths, pairs)
        personal = np.array([[any(mentions[end].type == "Person" for end in pair)] for pair in pairs])
        logits = implied.clip(stated - MOST_DOUBTED, stated + np.where(personal, MOST_IMPLIED_OF_PEOPLE, MOST_IMPLIED))
        # The documents that taught `implied` mark neither roles nor these states.
        with_role = [any(mentions[end].type == "Role" for end in pair) for pair in pairs]
        logits[with_role], logits[:, :EXTRA_STATES] = stated[with_role], stated[:, :EXTRA_STATES]
        scores: dict[tuple[int, int], dict[int, float]] = {pair: {} for pair in pairs}
        for row, output in np.argwhere(logits > LEAST_LOGIT).tolist():
            scores[pairs[row]][output - EXTRA_STATES] = round(float(logits[row, output]), 2)
        same = {
            pair: float(expit(own.pop(state_of(SAME, True))))
            for pair, own in scores.items()
            if state_of(SAME, True) in own
        }
        return Reading(sentence, mentions, same), _Scored(paths, scores)

    def path_of(self, wording: str) -> str:
        """The textual relation from X to Y in a wording such as "X was born in Y"."""
        parts = re.split(r"\b([XY])\b", " ".join(wording.split()))
        if sorted(parts[1::2]) != ["X", "Y"]:
            raise UsageError('Write the wording with one X and one Y, as in "X was born in Y".')
        # Parsers take a lone letter for a symbol, and a name for a name.
        filled = [STAND_INS[part] if number % 2 else part for number, part in enumerate(parts)]
        spans = {parts[at]: (len("".join(filled[:at])), len("".join(filled[: at + 1]))) for at in (1, 3)}
        (sentences,) = parse_documents(self._parser, [Document("".join(filled).rstrip(".") + ".")])
        for sentence in sentences:
            mentions: list[Mention] = list(filter(None, (mention_at(sentence, spans[end], "Thing") for end in "XY")))
            if len(mentions) == 2 and (path := (paths := Paths(sentence, mentions)).path(paths.route(0, 1))):
                return path
        raise UsageError(f'No short path joins X and Y in {wording!r}. Try one clause, as in "X was born in Y".')


def _may_name_something(sentence: Sentence) -> bool:
    return any(
        token.upos == "PROPN"
        or token.text.lower() in PERSONAL_PRONOUNS
        or (number and token.text[:1].isupper())
        or token.ner not in ("O", "B-CARDINAL", "I-CARDINAL", "B-ORDINAL", "B-PERCENT", "I-PERCENT")
        for number, token in enumerate(sentence)
    )


def _ruled_out(one: Occurrence, other: Occurrence) -> tuple[str, ...]:
    """The relations that can't hold between two such mentions, whatever the sentence."""
    # "President" alone is no office: its node would join the heads of every country, firm and club.
    if any(end.mention.type == "Role" and " " not in end.text for end in (one, other)):
        return ("POSITION_HELD",)
    if any(end.mention.type == "Award" and end.word_after.startswith(("nomin", "nod")) for end in (one, other)):
        return ("AWARD_RECEIVED",)
    names = {canonical_name(end.thing.occurrences[0] if end.thing else end) for end in (one, other)}
    return ("COUNTRY", "LOCATED_IN") if names <= STATES else ()


def _pairs(
    scored: _Scored,
    row: Sequence[Occurrence],
    numbers: dict[Thing, int],
    passages: dict[int, int],
    names: dict[int, str],
) -> Iterator[Pair]:
    paths = scored.paths
    for (first, second), scores in scored.scores.items():
        one, other = row[first], row[second]
        if not one.thing or not other.thing or one.thing is other.thing:
            continue
        route = paths.route(first, second)
        path = paths.path(route)
        if is_anothers(paths, route, first, second):
            scores = {}
        elif scores and (barred := _ruled_out(one, other)):
            scores = {state: logit for state, logit in scores.items() if names.get(relation_of(state)[0]) not in barred}
        attribute = one.thing.type in ATTRIBUTES or other.thing.type in ATTRIBUTES
        wordy = path and route.words and len(route.steps) <= MAX_UNSCORED_STEPS and not attribute
        if not (scores or wordy) or not is_asserted(paths, route, first, second):
            continue
        predicate = "" if attribute else predicate_of(paths, route)
        if predicate and one.mention.term and other.mention.term:
            scores[state_of(OPEN, not predicate.startswith("<"))] = TERM_LOGIT
        yield Pair(
            first=numbers[one.thing],
            second=numbers[other.thing],
            passage=passages[one.place[0]],
            antecedents=tuple(sorted({passages[end.antecedent] for end in (one, other) if end.antecedent is not None})),
            first_span=one.mention.span(paths.sentence),
            second_span=other.mention.span(paths.sentence),
            path=path,
            embedding=b"",
            phrase=paths.phrase(route) if path else "",
            predicate=predicate,
            features=hashed(pair_features(paths, first, second)) if scores else b"",
            scores=scores,
            reliability=round(
                one.reliability * other.reliability * one.mention.probability * other.mention.probability, 3
            ),
        )
