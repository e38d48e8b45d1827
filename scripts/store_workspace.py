"""Stores a small workspace of the current format, which the tests of every later version must still open.

Run it once for each new format, and keep the earlier archives.
"""

import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

import kgbuild
from kgbuild.ledger.ledger import FORMAT_VERSION

ARCHIVE = Path(__file__).resolve().parents[1] / "tests" / "workspace" / "stored" / f"format-{FORMAT_VERSION}.tar.xz"
FILES = {
    "docs/ada.txt": "Ada Byron was born in London. Ada Byron married William King. She died in Paris.",
    "docs/london.txt": "London is a city in England. Charles Babbage was born in London. We know that aspirin helps.",
    "terms.csv": "aspirin,Drug\n",
    "kb.tsv": "Mary Somerville\ttutored\tAda Byron\nEngland\tP17\tUnited Kingdom\nLondon\tP131\tEngland\n",
}


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
    Path("docs").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")
    with kgbuild.open(".kgbuild") as graph:
        graph.ingest("docs", parser="spacy", terms="terms.csv")
        graph.import_triples("kb.tsv")
        graph.edit.rename_relation("PLACE_OF_BIRTH", "BORN_IN")
        graph.edit.reject("Ada Byron", "PLACE_OF_DEATH", "Paris")
        graph.complete(top=2, write=True)
        graph.export("jsonl", "facts.jsonl")
    ARCHIVE.parent.mkdir(exist_ok=True)
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        archive.add(".", filter=anonymous)
