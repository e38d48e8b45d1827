"""Text that is not shaped like prose."""

import itertools
import subprocess
import sys

import kgbuild

GIVEN = "Alan Nora Omar Ruth Ivan Lucy Hugo Edith Peter Clara Simon Alice Frank Irene Louis"
FAMILY = "Reed Hale Diaz Cole Ward Shaw Boyd Lane Nash Hunt Page Ross Webb Ford Gray Holt Kerr Moss Park Rowe"
# A child's peak starts at the size of its parent, so a small process has to stand between it and pytest.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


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
    ingest = ["kgbuild", "ingest", "docs", "--parser", "spacy", "--workers", "1"]
    peak = int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, *ingest]).split()[-1])
    assert peak * (1 if sys.platform == "darwin" else 1024) < 2e9
    with kgbuild.open() as graph:
        assert ("Grace Hopper", "PLACE_OF_BIRTH", "Albany") in triples(graph)
        assert graph.show("Louis Rowe").entity.name == "Louis Rowe"
