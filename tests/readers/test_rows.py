import csv
import io
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgbuild.connectors.readers.documents import read_documents
from kgbuild.connectors.readers.pairs import read_marked_pairs
from kgbuild.connectors.readers.tables import read_names, read_terms, read_triples
from kgbuild.errors import InputError
from kgbuild.records.text import Document, MarkedPair, Term, Triple

TRIPLES = [Triple("Ada", "born in", "London, England"), Triple("Zoë", "knows", "007")]
TERMS = [Term("aspirin", "Drug", ("ASA", "Aspro")), Term("1,3-butadiene")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,title,text\na,One,"Ada met Bob, twice."\nb,Two,Bob left.\nc,Three,\n'),
        ("a.csv", "Our notes;;\n;;\nID;Title;Text\na;One;Ada met Bob, twice.\n;;\nb;Two;Bob left.\n"),
        ("a.tsv", "content\tid\nAda met Bob, twice.\ta\nBob left.\tb\n"),
        ("a.jsonl", '{"id": "a", "text": "Ada met\\u0000Bob, twice."}\n\n{"id": "b", "text": "Bob\\ud800left."}\n'),
    ],
)
def test_each_row_is_a_document_named_by_its_id(write, name, content):
    assert read_documents(write(name, content)) == [Document("Ada met Bob, twice.", "a"), Document("Bob left.", "b")]


@pytest.mark.parametrize(
    ("name", "content"), [("a.csv", "id,story\n7,A.\n7,B."), ("a.jsonl", '{"story":"A."}\n{"story":"B."}')]
)
def test_another_column_must_be_named_and_rows_without_ids_are_numbered(write, name, content):
    with pytest.raises(InputError, match=r"'story'.*--text-column"):
        read_documents(write(name, content))
    assert read_documents(write(name, content), "story") == [Document("A.", "1"), Document("B.", "2")]


def test_a_foreign_row_is_reported_and_the_rest_are_read(write):
    french = "La vieille ville se trouve au bord d'un large fleuve, où les pêcheurs arrivent chaque matin. " * 4
    warnings = []
    path = write("a.jsonl", "\n".join(json.dumps({"text": text}) for text in ("Ada met Bob.", french)))
    assert read_documents(path, warn=warnings.append) == [Document("Ada met Bob.", "1")]
    assert len(warnings) == 1 and "a.jsonl#2 is not in English" in warnings[0]


@pytest.mark.parametrize(
    ("read", "name", "content"),
    [
        (read_documents, "a.jsonl", '{"text": "A."}\n{"text": "B'),
        (read_documents, "a.jsonl", '{"text": "A."}\n{"text": ["B."]}'),
        (read_documents, "a.csv", "id,text\n1,Ada met Bob, twice.\n"),
        (read_documents, "a.csv", 'id,text\n1,"Ada met Bob.\n2,Bob left.\n'),
        (read_triples, "a.tsv", "a\tb\tc\na\tb\n"),
        (read_triples, "a.csv", "a,b,c\na,b,London, England\n"),
        (read_triples, "a.nt", "<urn:a> <urn:b> <urn:c> .\n<urn:a> b c .\n"),
        (read_terms, "a.csv", "term,type\n,Drug\n"),
        (read_marked_pairs, "a.jsonl", '\n{"text": "Ada met Bob.", "subject": [0, 3], "object": [8, 99]}'),
        (read_marked_pairs, "a.jsonl", '\n{"text": "Ada met Bob.", "subject": "Ada", "object": "Bob"}'),
    ],
)
def test_a_bad_line_is_named(write, read, name, content):
    with pytest.raises(InputError, match="line 2"):
        read(write(name, content))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", "Ada\tborn in\tLondon, England\nZoë\tknows\t007\n"),
        ("a.txt", "# people\n\nAda\tborn in\tLondon, England\r\n\r\nZoë \tknows\t007\t\r\n".encode("utf-16")),
        ("a.tsv", 'head\trelation\ttail\nAda\tborn in\t"London, England"\nZoë\tknows\t007\n'),
        ("a.csv", 'Ada, born in, "London, England"\nZoë, knows, 007\n'),
        ("a.csv", "My facts;;\n;;\nAda;born in;London, England\n;;\nZoë;knows;007\n".encode("cp1252")),
        ("a.csv", "Facts, 2024\nObject;Note;Subject;Predicate\nLondon, England;;Ada;born in\n007;x;Zoë;knows\n"),
        ("a.csv", 'person,relation,thing\nAda,born in,"London, England"\nZoë,knows,007\n'),
        ("a.csv", ',Ada,born in,"London, England"\n,Zoë,knows,007\n'),
    ],
)
def test_triples_read_the_same_however_they_are_saved(write, name, content):
    assert read_triples(write(name, content)) == TRIPLES


def test_quotes_in_a_tab_separated_file_are_text(write):
    content = '"Weird Al" Yankovic\tplays\taccordion\n"Open\thas\t12"\n'
    assert [triple.subject for triple in read_triples(write("a.tsv", content))] == ['"Weird Al" Yankovic', '"Open']


CELLS = st.text("xyzé,;|\"' 01", min_size=1, max_size=8).map(lambda text: " ".join(f"x{text}".split()))


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t|"))
def test_triples_survive_any_delimiter(write, triples, delimiter):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([("subject", "relation", "object"), *triples])
    assert read_triples(write("a.csv", stream.getvalue())) == triples


def test_rdf_gives_facts_and_english_names(write):
    label = "<http://www.w3.org/2000/01/rdf-schema#label>"
    path = write("a.nt", f'<urn:z> {label} "Zoé"@fr .\n<urn:z> {label} "Zo\\u00EB"@en .\n<urn:z> <urn:age> "7" .\n')
    assert read_triples(path) == [Triple("urn:z", "urn:age", "7")]
    assert read_names(path) == {"urn:z": "Zoë"}


@pytest.mark.parametrize("content", ["01\tstool, a seat\n02\tAda\n", "Label;ID\nstool, a seat;01\nAda;02\nAugusta;02"])
def test_names(write, content):
    assert read_names(write("names.tsv", content)) == {"01": "stool, a seat", "02": "Ada"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "aspirin\tDrug\tASA|Aspro\n\n1,3-butadiene\n"),
        ("a.tsv", "aspirin\tDrug\tASA\tAspro\n1,3-butadiene\n"),
        ("a.csv", 'term,type,aliases\naspirin,Drug,"ASA, Aspro"\n"1,3-butadiene",,\n'),
        ("a.csv", "Glossary;;\n;;\nSynonyms;Name;Category\nASA;aspirin;Drug\n;1,3-butadiene;\nAspro;aspirin;drug\n"),
    ],
)
def test_terms_read_the_same_however_they_are_saved(write, name, content):
    assert read_terms(write(name, content)) == TERMS


def test_a_plain_list_of_terms_keeps_its_commas(write):
    assert read_terms(write("a.txt", "Terms\naspirin\n1,3-butadiene\n")) == [Term("aspirin"), Term("1,3-butadiene")]


def test_marked_pairs_keep_their_offsets(write):
    line = {"text": "Zoe\u0308\0met Bob.", "subject": [0, 4], "object": [9, 12]}
    path = write("a.jsonl", json.dumps(line) + "\n" + json.dumps(line | {"relation": "P26"}))
    pair = MarkedPair("Zoe\u0308 met Bob.", (0, 4), (9, 12))
    assert read_marked_pairs(path) == [pair, pair._replace(relation="P26")]
