from dataclasses import replace

import pytest

from kgbuild.connectors.graphs.ladybug import EmbeddedStore
from kgbuild.records.graph import Chunk, Entity, Evidence, Fact, Graph, Prediction, Relation

ODD_NAMES = [
    "back`tick`` ",
    'O\'Brien "Bob"',
    "back\\slash \\u0060 \\",
    "AC/DC",
    "C++",
    "3M",
    "Søren Muñoz 北京 🚀",
    "long " * 2000,
    "[1, 2]",
    '{"a": 1}',
    '=HYPERLINK("x")',
    "tab\tline\nbreak\r, comma",
    "</script><script>window.hacked = 1</script><!--",
    "NULL",
]


def _fact(subject, relation, target, confidence, phrase, chunk, *spellings):
    starts = [chunk.text.index(spelling) for spelling in spellings]
    spans = [(start, start + len(spelling)) for start, spelling in zip(starts, spellings, strict=True)]
    return Fact(subject, relation, target, confidence, phrase, (Evidence(chunk, *spans),))


@pytest.fixture
def graph():
    barack = Entity("e1", "Barack Obama", "Person", ("Obama",))
    michelle = Entity("e2", "Michelle Obama", "Person", ("Michelle Robinson", "Robinson"))
    honolulu = Entity("e3", "Honolulu", "Place")
    harvard = Entity("e4", "Harvard Law School", "Organization")
    hawaii = Entity("e5", "Hawaii", "Place")
    loner = Entity("e6", "Sidley Austin", "Organization")
    born = Relation(0, "PLACE_OF_BIRTH", "known", "P19", single_valued=True)
    spouse = Relation(1, "SPOUSE", "known", "P26", symmetric=True)
    studied = Relation(2, "EDUCATED_AT", "known", "P69")
    located = Relation(3, "LOCATED_IN", "known", "P131")
    unused = [Relation(4, "EMPLOYER", "known", "P108"), Relation(5, "RESIDENCE", "known", "P551")]
    visited = Relation(200, "VISITED", "discovered")
    chunks = [
        Chunk("c1", "docs/obama.txt", 0, 34, "Barack Obama was born in Honolulu."),
        Chunk("c2", "docs/obama.txt", 35, 64, "He married Michelle Robinson."),
        Chunk("c3", "secret/report.pdf", 10, 46, "Obama studied at Harvard Law School.", page=3),
        Chunk("c4", "secret/report.pdf", 47, 86, "Robinson studied at Harvard Law School.", page=4),
        Chunk("c5", "docs/obama.txt", 65, 89, "Robinson visited Hawaii."),
    ]
    marriage = _fact(barack, spouse, michelle, 0.9, "married", chunks[1], "He", "Michelle Robinson")
    facts = [
        _fact(barack, born, honolulu, 0.97, "was born in", chunks[0], "Barack Obama", "Honolulu"),
        replace(marriage, evidence=(*marriage.evidence, Evidence(chunks[0]))),
        _fact(barack, studied, harvard, 0.8, "studied at", chunks[2], "Obama", "Harvard Law School"),
        _fact(michelle, studied, harvard, 0.85, "studied at", chunks[3], "Robinson", "Harvard Law School"),
        _fact(michelle, visited, hawaii, 0.6, "visited", chunks[4], "Robinson", "Hawaii"),
        Fact(honolulu, located, hawaii, 1.0, imported=True),
    ]
    mentions = {(end.id, item.chunk.id) for f in facts for item in f.evidence[:1] for end in (f.subject, f.object)}
    reasons = ('docs/obama.txt says: "Barack Obama was born in Honolulu."', "Honolulu LOCATED_IN Hawaii")
    return Graph(
        entities=[barack, michelle, honolulu, harvard, hawaii, loner],
        relations=[born, spouse, studied, located, *unused, visited],
        facts=facts,
        documents=["docs/obama.txt", "secret/report.pdf"],
        chunks=chunks,
        mentions=sorted(mentions),
        predictions=[Prediction("Barack Obama", "RESIDENCE", "Hawaii", 0.42, 1.5, reasons, "e1", "e5")],
    )


@pytest.fixture(scope="session")
def graph_of_names():
    """Makes a ring of entities whose every text, from type to document path, is one of the given names."""

    def make(names=ODD_NAMES):
        entities = [Entity(f"e{index}", name, name[:100], (name, "")) for index, name in enumerate(names)]
        chunks = [Chunk(f"c{index}", name, 0, len(name), name) for index, name in enumerate(names)]
        relations = [Relation(i, name, "imported") for i, name in enumerate(["IN", "ORDER", "3D_MODEL", "TYPE", "É"])]
        facts = [
            Fact(entity, relations[i % 5], entities[i - 1], 0.5, entity.name, (Evidence(chunks[i], (0, 1), (1, 2)),))
            for i, entity in enumerate(entities)
        ]
        mentions = [(entity.id, chunk.id) for entity, chunk in zip(entities, chunks, strict=True)]
        return Graph(entities, relations, facts, list(names), chunks, mentions)

    return make


@pytest.fixture(params=["embedded", "neo4j"])
def store(request, tmp_path):
    if request.param == "embedded":
        opened = EmbeddedStore(tmp_path / "graph.lbug")
    else:
        from kgbuild.connectors.graphs.neo4j import Neo4jStore

        opened = Neo4jStore(request.getfixturevalue("neo4j"), "workspace-1")
    yield opened
    opened.close()
