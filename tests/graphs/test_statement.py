from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgbuild.connectors.graphs.statement import read_only_statement
from kgbuild.errors import QueryError

QUICK = settings(derandomize=True, max_examples=200, deadline=None)


@pytest.mark.parametrize(
    ("cypher", "message"),
    [
        ("  // nothing\n", "empty"),
        ("RETURN 'O'Brien'", "never closes"),
        ("RETURN $name", r"--param name="),
        ("RETURN " + "[" * 100, "nests"),
        ("RETURN '" + "x" * 200_000 + "'", "longer than"),
        ("RETURN " + "1 + " * 5000 + "1", "words and signs"),
        ("RETURN '\0'", "not text"),
        ("WITH 'a\\u0027 AS x LOAD CSV FROM $f AS y RETURN y //' AS z RETURN z", "escape"),
        ("WITH 1 AS x \\u004cOAD CSV FROM 'f' AS y RETURN y", "backslash"),
        ("WITH 1 AS x WHERE x < 1e5LOAD FROM 'f' RETURN *", "not files"),
        ("WITH 1 AS x LOAD\u180eFROM 'f' RETURN *", "not files"),
        ("WITH 1 AS x // '\rLOAD FROM 'f' RETURN *", "not files"),
        ("CALL () { LOAD CSV FROM 'f' AS y RETURN y } RETURN y", "not files"),
        ("WITH 1 AS x CALL `read_parquet`('f') RETURN *", "may CALL only"),
        ("CALL db . labels . other()", "may CALL only"),
        ("RETURN apoc.cypher.runFirstColumnSingle('RETURN 1', {})", "own functions"),
        ("RETURN [1][0..`genai`.vector.encode('a')]", "own functions"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(cypher, message):
    with pytest.raises(QueryError, match=message):
        read_only_statement(cypher, {"f": "f"})


@pytest.mark.parametrize(
    ("cypher", "columns"),
    [
        ("MATCH (call)-[:CALL]->(load) WITH call MATCH (call) RETURN call AS load, call.call", ["load", "call.call"]),
        ("RETURN vector.similarity.cosine([1], [2]) AS s, n.limit ORDER BY s", ["s", "n.limit"]),
        ("CALL show_tables() RETURN *", []),
        ("CALL { RETURN 1 AS a } RETURN `a`, [a, 2], `b`.`c`", ["a", "[a, 2]", "`b`.`c`"]),
    ],
)
def test_columns_of_harmless_queries(cypher, columns):
    assert read_only_statement(cypher, {}).columns == columns


@QUICK
@given(st.lists(st.sampled_from([*"';\"`\\ \n$({", "//", "/*", "*/", "LOAD FROM", "CALL x()"])).map("".join))
def test_any_text_may_stand_in_a_string(text):
    cypher = "RETURN '" + text.replace("\\", "\\\\").replace("'", "\\'") + "' AS text"
    assert read_only_statement(cypher, {}) == (cypher, {}, ["text"])


@QUICK
@given(st.lists(st.sampled_from([*"';`.,*$()x1 ", "RETURN ", "CALL ", " AS ", "DISTINCT ", "//"])).map("".join))
def test_nonsense_never_raises_anything_else(text):
    with suppress(QueryError):
        assert read_only_statement(f"RETURN {text}", {"x": 1}).cypher.startswith("RETURN")
