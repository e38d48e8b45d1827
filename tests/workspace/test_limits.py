"""Text that is not shaped like prose."""

import itertools
import os
import subprocess
import sys

import kgbuild

GIVEN = "Alan Nora Omar Ruth Ivan Lucy Hugo Edith Peter Clara Simon Alice Frank Irene Louis"
FAMILY = "Reed Hale Diaz Cole Ward Shaw Boyd Lane Nash Hunt Page Ross Webb Ford Gray Holt Kerr Moss Park Rowe"


def test_endless_sentences_long_lists_and_long_paragraphs_fit_in_memory(empty_home, write, triples):
    names = ", ".join(map(" ".join, itertools.product(GIVEN.split(), FAMILY.split())))
    filler = "The rain fell for days, and the river rose slowly over the fields. "
    write(
        {
            "docs/endless.txt": "and then Alan Reed went with his sister to Leeds " * 500,
            "docs/list.txt": f"Acme Corporation was founded by {names} and Tom Hill.",
            "docs/paragraph.txt": f"{filler * 400}Grace Hopper was born in Albany. {filler * 100}",
        }
    )
    ingest = subprocess.Popen(["kgbuild", "ingest", "docs", "--parser", "spacy", "--workers", "1"])
    _, status, usage = os.wait4(ingest.pid, 0)
    ingest.returncode = status
    assert status == 0
    assert usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) < 2e9
    with kgbuild.open() as graph:
        assert ("Grace Hopper", "PLACE_OF_BIRTH", "Albany") in triples(graph)
        assert graph.show("Louis Rowe").entity.name == "Louis Rowe"
