"""CoNLL-U: documents that bring their own parse."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import islice
from pathlib import Path

import conllu
from conllu.exceptions import ParseException

from kgbuild.connectors.readers.characters import clean_line
from kgbuild.connectors.readers.datasets import part_names
from kgbuild.connectors.words import bio_tag, word_spans
from kgbuild.errors import InputError
from kgbuild.records.text import Document, Sentence, Token


def conllu_documents(path: Path, source: str) -> list[Document]:
    """One document, or one for each `# newdoc`. Each sentence is a line of the text."""
    groups: list[list[conllu.TokenList]] = []
    try:
        for sentence in conllu.parse(source):
            if not groups or "newdoc id" in sentence.metadata or "newdoc" in sentence.metadata:
                groups.append([])
            groups[-1].append(sentence)
    except (ParseException, ValueError) as error:
        raise InputError(f"{path} is not valid CoNLL-U: {clean_line(str(error))[:200]}") from error
    parts = part_names([group[0].metadata.get("newdoc id") or "" for group in groups], len(groups))
    return [
        _document(path, group, part if len(groups) > 1 else None) for group, part in zip(groups, parts, strict=True)
    ]


def _document(path: Path, group: Sequence[conllu.TokenList], part: str | None) -> Document:
    lines, sentences, offset = [], [], 0
    for rows in filter(None, group):
        if not _is_tree(rows.filter(id=lambda number: isinstance(number, int))):
            opening = clean_line(" ".join(row.get("form", "") for row in rows[:8]))[:80]
            raise InputError(
                f"{path}: the sentence {opening!r} is not a dependency tree. "
                "Number its words from 1 and give each a HEAD and a DEPREL, or ingest the plain text."
            )
        line, sentence = _sentence(rows, offset)
        lines.append(line)
        sentences.append(sentence)
        offset += len(line) + 1
    return Document("\n".join(lines), part, sentences=tuple(sentences))


def _is_tree(words: Sequence[conllu.Token]) -> bool:
    for number, word in enumerate(words, 1):
        if word["id"] != number or word.get("head") not in range(len(words) + 1) or word.get("deprel", "_") == "_":
            return False
    try:
        TopologicalSorter({word["id"]: [word["head"]] for word in words}).prepare()
    except CycleError:
        return False
    return bool(words)


def _sentence(rows: conllu.TokenList, offset: int) -> tuple[str, Sentence]:
    line, tokens = "", []
    for token, words in _tokens(rows):
        form = _form(token)
        spans = word_spans(form, offset + len(line), [_form(word) for word in words])
        line += form
        for word, (start, end), tag in zip(words, spans, _tags(token, words), strict=True):
            text = line[start - offset : end - offset]
            lemma = text if word["lemma"] == "_" else clean_line(word["lemma"])
            upos, xpos, deprel = (clean_line(word[column] or "") for column in ("upos", "xpos", "deprel"))
            tokens.append(Token(text, start, end, lemma, upos, xpos, word["head"] - 1, deprel, tag))
        line += "" if _misc(token).get("spaceafter") == "No" else " "
    return line.rstrip(), tuple(tokens)


def _tokens(rows: conllu.TokenList) -> Iterator[tuple[conllu.Token, list[conllu.Token]]]:
    """Each token as it is written, with its words. Empty nodes, such as 8.1, are left out."""
    words = iter([row for row in rows if isinstance(row["id"], int)])
    ranges = {row["id"][0]: row for row in rows if isinstance(row["id"], tuple) and row["id"][1] == "-"}
    for word in words:
        if token := ranges.get(word["id"]):
            yield token, [word, *islice(words, token["id"][2] - token["id"][0])]
        else:
            yield word, [word]


def _tags(token: conllu.Token, words: Sequence[conllu.Token]) -> list[str]:
    """Stanza tags "Google's" as a whole. Its last word is in the name only if the name goes on."""
    whole = _misc(token).get("ner", "O")
    rest = f"I{whole[1:]}" if whole.startswith(("B-", "I-")) else "O"
    return [bio_tag(_misc(word).get("ner", rest if at else whole)) for at, word in enumerate(words)]


def _form(row: conllu.Token) -> str:
    return clean_line(row["form"]) or "_"


def _misc(row: conllu.Token) -> dict[str, str]:
    return {key.lower(): clean_line(value or "") for key, value in (row.get("misc") or {}).items()}
