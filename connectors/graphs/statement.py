"""A user's Cypher, checked for what a read-only database would still do: reach files, networks and settings.

Writes are left to each database, whose own parser tells `SET` the clause from `set` the name.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from kgbuild.errors import QueryError

MAX_LENGTH = 100_000
MAX_TOKENS = 3_000  # Ladybug's parser slows down sharply on long expressions, and can't be interrupted
MAX_NESTING = 50
ONLY_READS = "A query may only read the graph"
WRITE_REFUSED = f"{ONLY_READS}, and this one writes. To change facts, use `kgbuild edit` or `kgbuild import`."

_TOKEN = re.compile(
    r"""(?P<comment>//[^\r\n]*|/\*.*?\*/)
      | (?P<string>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
      | (?P<name>(?:`[^`]*`)++|[^\W\d]\w*)
      | (?P<number>[0-9]+(?:[eE][-+]?[0-9]+)?)
      | (?P<unclosed>['"`]|/\*)
      | (?P<symbol>[!-~])""",
    re.VERBOSE | re.DOTALL,
)
# Neo4j decodes these before it finds where strings end, so they could hide a clause from this module.
_ESCAPED_DELIMITER = re.compile(r"\\u+00(?:22|27|5c|60)", re.IGNORECASE)
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_OPENING_CLAUSES = {"MATCH", "OPTIONAL", "WITH", "UNWIND", "RETURN", "CALL"}
_AFTER_RETURN = {"ORDER", "SKIP", "OFFSET", "LIMIT", "UNION"}
_AFTER_VARIABLE = {
    *_OPENING_CLAUSES,
    *_AFTER_RETURN,
    *("AS", "IN", "IS", "AND", "OR", "XOR", "WHERE", "CONTAINS", "STARTS", "ENDS", "WHEN", "THEN", "ELSE", "END"),
    *("ASC", "ASCENDING", "DESC", "DESCENDING"),
}
_SAFE_PROCEDURES = ("show_tables", "table_info", "db.labels", "db.relationshipTypes", "db.propertyKeys")
_BUILT_IN_NAMESPACES = {"DATE", "DATETIME", "DURATION", "LOCALDATETIME", "LOCALTIME", "POINT", "TIME", "VECTOR"}


class _Token(NamedTuple):
    kind: str
    word: str
    """In upper case. A string or a quoted name keeps its quotes, and so never equals a keyword."""
    start: int
    end: int
    depth: int


class Statement(NamedTuple):
    cypher: str
    """Without comments, so that the database can't read them otherwise than the checks did."""
    parameters: dict[str, object]
    """Those that it uses."""
    columns: list[str]
    """The names that Cypher gives its results, or none if they depend on the variables in scope."""


def read_only_statement(cypher: str, parameters: Mapping[str, object] | None) -> Statement:
    if len(cypher) > MAX_LENGTH:
        raise QueryError(f"The query is longer than {MAX_LENGTH:,} characters. Pass long values as parameters.")
    if _ESCAPED_DELIMITER.search(cypher) or _NOT_TEXT.search(cypher):
        raise QueryError("The query holds a \\u escape of a quote or backslash, or a character that is not text.")
    cypher = _TOKEN.sub(lambda match: " " if match["comment"] else match[0], cypher).strip().rstrip("; \t\r\n")
    tokens = list(_tokens(cypher))
    if not tokens:
        raise QueryError('The query is empty. Try "MATCH (e:Entity) RETURN e.name LIMIT 5".')
    if len(tokens) > MAX_TOKENS:
        raise QueryError(f"The query has more than {MAX_TOKENS:,} words and signs. Pass long lists as parameters.")
    _refuse_side_effects(tokens)
    return Statement(cypher, _used_parameters(cypher, tokens, parameters or {}), _columns(cypher, tokens))


def _tokens(cypher: str) -> Iterator[_Token]:
    depth = 0
    for match in _TOKEN.finditer(cypher):
        if match["unclosed"]:
            raise QueryError(f"The query opens {match[0]} and never closes it. Pass names with quotes as parameters.")
        depth -= match[0] in (")", "]", "}")
        yield _Token(str(match.lastgroup), match[0].upper(), match.start(), match.end(), depth)
        depth += match[0] in ("(", "[", "{")
        if depth > MAX_NESTING:
            raise QueryError(f"The query nests more than {MAX_NESTING} brackets. Split it with WITH.")


def _refuse_side_effects(tokens: list[_Token]) -> None:
    words = [token.word for token in tokens]
    if ";" in words:
        raise QueryError(f"{ONLY_READS}, one statement at a time. Run each statement by itself.")
    if "\\" in words:
        raise QueryError("The query has a backslash outside a string.")
    if words[0] not in _OPENING_CLAUSES:
        raise QueryError(f"{ONLY_READS}: it starts with MATCH, OPTIONAL MATCH, WITH, UNWIND or RETURN, not {words[0]}.")
    for index, word in enumerate(words):
        following = words[index + 1 : index + 3]
        if word == "LOAD" and (following[:1] in (["FROM"], ["CSV"]) or following == ["WITH", "HEADERS"]):
            raise QueryError(f"{ONLY_READS}, not files or addresses. To add triples, use `kgbuild import`.")
        if word == "CALL":
            name = ".".join(_dotted_name(tokens, index + 1))
            is_procedure = name and (index == 0 or name not in _AFTER_VARIABLE)
            if is_procedure and name not in map(str.upper, _SAFE_PROCEDURES):
                raise QueryError(f"{ONLY_READS}, so it may CALL only {', '.join(_SAFE_PROCEDURES)}.")
        if index < 2 or words[index - 1] != "." or tokens[index - 2].kind != "name":
            _refuse_plugin_function(tokens, index)


def _refuse_plugin_function(tokens: list[_Token], index: int) -> None:
    """Neo4j's plug-ins have functions that run Cypher or call web services."""
    parts = _dotted_name(tokens, index)
    after = index + 2 * len(parts) - 1
    name = ".".join(parts)
    is_plugin = "." in name and parts[0] not in _BUILT_IN_NAMESPACES and name not in map(str.upper, _SAFE_PROCEDURES)
    if is_plugin and after < len(tokens) and tokens[after].word == "(":
        raise QueryError(f"{ONLY_READS}, with Cypher's own functions; {name.lower()} is not one.")


def _dotted_name(tokens: list[_Token], index: int) -> list[str]:
    parts = []
    while index < len(tokens) and tokens[index].kind == "name":
        parts.append(tokens[index].word)
        if index + 1 == len(tokens) or tokens[index + 1].word != ".":
            break
        index += 2
    return parts


def _unquoted(name: str) -> str:
    return name[1:-1].replace("``", "`") if re.fullmatch("(`[^`]*`)+", name) else name


def _used_parameters(cypher: str, tokens: list[_Token], given: Mapping[str, object]) -> dict[str, object]:
    names = [
        _unquoted(cypher[token.start : token.end])
        for before, token in pairwise(tokens)
        if before.word == "$" and token.kind in ("name", "number")
    ]
    for name in names:
        if name not in given:
            raise QueryError(f"The query uses ${name}, which has no value. Give one, as in --param {name}=VALUE.")
        if not _is_storable(given[name]):
            raise QueryError(f"The parameter ${name} must be made of text, 64-bit numbers, dates, lists and dicts.")
    return {name: given[name] for name in names}


def _is_storable(value: object) -> bool:
    match value:
        case str():
            return not _NOT_TEXT.search(value)
        case int():
            return -(2**63) <= value < 2**63
        case list() | tuple():
            return all(map(_is_storable, value))
        case dict():
            return all(isinstance(key, str) and _is_storable((key, item)) for key, item in value.items())
    return value is None or isinstance(value, float | date)


def _columns(cypher: str, tokens: list[_Token]) -> list[str]:
    """Each item of the RETURN clause is named by its alias, or else by its own text."""
    items: list[list[_Token]] = []
    for before, token in pairwise([tokens[0], *tokens]):
        is_keyword = token.depth == 0 and before.word not in (".", "$", ":", "AS")
        if not items:
            items = [[]] if is_keyword and token.word == "RETURN" else []
        elif is_keyword and items[-1] and token.word in _AFTER_RETURN:
            break
        elif token.depth == 0 and token.word == ",":
            items.append([])
        elif (before.word, token.word) != ("RETURN", "DISTINCT"):
            items[-1].append(token)
    if any(not item or item[0].word == "*" for item in items):
        return []
    named = [item[-1:] if len(item) > 2 and item[-2].word == "AS" else item for item in items]
    return [_unquoted(cypher[item[0].start : item[-1].end]) for item in named]
