"""Build a pre-trained model from a corpus and a knowledge base, or from marked pairs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from kgbuild.connectors.models import load_model, save_model
from kgbuild.connectors.parsers.choice import choose_parser, load_parser
from kgbuild.connectors.readers.documents import read_documents
from kgbuild.connectors.readers.files import find_files
from kgbuild.connectors.readers.pairs import read_marked_pairs
from kgbuild.connectors.readers.tables import read_names, read_triples
from kgbuild.embedding.encoders import ENCODERS
from kgbuild.errors import InputError, UsageError
from kgbuild.operations.catalogue import edge_type, wikidata_id
from kgbuild.parsing.sentences import parse_documents
from kgbuild.pretrained_model import FILES
from kgbuild.pretraining.adapting import adapt_model
from kgbuild.pretraining.examples import Example, as_labelled, examples_of, stored_form
from kgbuild.pretraining.linking import Linker
from kgbuild.records.graph import RESERVED_NAMES, Relation
from kgbuild.records.mentions import LabelledText
from kgbuild.records.pretraining import Pretrained
from kgbuild.records.progress import Reporter
from kgbuild.records.text import Document, Triple

MAX_RELATIONS = 1000


def pretrain(
    corpus: Sequence[Path],
    output: Path,
    reporter: Reporter,
    *,
    kb: Path | None,
    names: Path | None,
    pairs: Sequence[Path],
    encoder: str | None,
    parser: str,
) -> Pretrained:
    if encoder and encoder not in ENCODERS:
        raise UsageError(f"There is no encoder called {encoder!r}. Choose {' or '.join(ENCODERS)}.")
    if bool(corpus) != bool(kb) or not (corpus or pairs):
        raise UsageError("Give documents together with --kb TRIPLES, or --pairs FILE, or both.")
    if output.exists() and (not output.is_dir() or any(file.name not in FILES for file in output.iterdir())):
        raise InputError(f"{output} holds other things than a model. Name a new folder with --output.")
    labels = read_names(names) if names else {}
    texts = [as_labelled(pair) for file in pairs for pair in read_marked_pairs(file) if pair.relation]
    if kb:
        linker = Linker(Triple(labels.get(s, s), relation, labels.get(o, o)) for s, relation, o in read_triples(kb))
        with reporter.step("Linking"):
            texts += [found for text in _texts(corpus, output, reporter) for found in linker.label(text, "document")]
    texts = [_with_plain_relations(text) for text in texts]
    base = load_model()
    spellings = {stored_form(*fact)[1] for text in texts for fact in text.facts}
    relations = _relations(sorted(spellings), labels, base.relations)
    parses = parse_documents(load_parser(choose_parser(parser, reporter.note)), [Document(text.text) for text in texts])
    examples: list[Example] = []
    with reporter.step("Parsing", len(texts)) as advance:
        for text, sentences in zip(texts, parses, strict=True):
            examples += examples_of(text, sentences)
            advance(1)
    with reporter.step("Training"):
        files, paths = adapt_model(base, examples, relations, encoder or base.glore.encoder_name)
    save_model(files, output)
    added = sorted({relation.name for relation in relations.values() if relation.id >= len(base.relations)})
    return Pretrained(str(output), len(examples), paths, added)


def _texts(corpus: Sequence[Path], output: Path, reporter: Reporter) -> Iterator[str]:
    for path in corpus:
        for file in find_files(path, output) if path.is_dir() else [path]:
            try:
                yield from (document.text for document in read_documents(file, None, reporter.warn))
            except InputError as error:
                if file == path:
                    raise
                reporter.warn(f"Skipped: {error}")


def _with_plain_relations(text: LabelledText) -> LabelledText:
    return text._replace(facts=[(s, wikidata_id(relation) or relation, o) for s, relation, o in text.facts])


def _relations(spellings: Iterable[str], labels: Mapping[str, str], known: Sequence[Relation]) -> dict[str, Relation]:
    """A spelling means the known relation of its Wikidata id or its name, or else a new one."""
    by_name = {relation.name: relation for relation in known}
    by_wikidata = {relation.wikidata: relation for relation in known}
    relations = {}
    for spelling in spellings:
        name = edge_type(labels.get(spelling, spelling))
        name = f"{name}_2" if name in RESERVED_NAMES else name
        new = Relation(len(by_name), name, "known", wikidata_id(spelling))
        relations[spelling] = by_wikidata.get(spelling) or by_name.setdefault(name, new)
    if len(by_name) > MAX_RELATIONS:
        raise InputError(f"A model holds at most {MAX_RELATIONS} relations, and this would have {len(by_name)}.")
    return relations
