import gzip
import lzma
import os
import random
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgbuild.connectors.readers.documents import MAX_DOCUMENT_CHARACTERS, read_documents
from kgbuild.connectors.readers.files import KINDS, find_files, read_bytes
from kgbuild.connectors.readers.tables import read_names, read_terms, read_triples
from kgbuild.errors import InputError


def test_finds_documents_but_nothing_hidden_and_not_the_workspace(tmp_path, write):
    wanted = ["A.TXT", "b/c.md", "b/d.pdf.gz"]
    for name in [*wanted, ".git/x.txt", ".x.txt", "kb/x.txt", "photo.png", "~$lock.docx"]:
        write(name, "x")
    os.mkfifo(tmp_path / "pipe.txt")
    assert find_files(tmp_path, tmp_path / "kb") == [tmp_path / name for name in wanted]


def test_links_are_followed_but_never_loop_or_repeat(tmp_path, write):
    own = write("docs/z/own.txt", "x")
    write("elsewhere/other.txt", "x")
    write("beside.txt", "x")
    docs = tmp_path / "docs"
    for name, target in {"z/loop": docs, "up": tmp_path, "a.txt": own, "out": "../elsewhere", "me": "me"}.items():
        (docs / name).symlink_to(target)
    assert find_files(docs, tmp_path / "kb") == [docs / "out/other.txt", own]


def test_a_broken_link_is_found_so_that_it_gets_named(tmp_path):
    (tmp_path / "gone.txt").symlink_to("nowhere")
    (found,) = find_files(tmp_path, tmp_path / "kb")
    with pytest.raises(InputError, match=r"gone\.txt can't be read"):
        read_documents(found)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("noise.txt", random.Random(0).randbytes(2000), "binary"),
        ("zeros.txt", bytes(2000), "binary"),
        ("sheet.xlsx", b"PK", "not a kind of file"),
        ("cut.txt.gz", gzip.compress(b"Some words. " * 99)[:-12], "can't be read"),
        ("fake.docx", b"Some words.", "not a Word document"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + bytes(99), "encrypted"),
        ("fake.pdf", b"<html></html>", "not a PDF"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(write, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_documents(write(name, content))


def test_compressed_files_are_read(text_of):
    assert text_of("a.txt.xz", lzma.compress(b"Ada met Bob.")) == "Ada met Bob."


def test_limits_hold_for_the_file_and_for_what_it_unpacks_to(write):
    huge = write("huge.txt", "")
    os.truncate(huge, 10**10)
    with pytest.raises(InputError, match="more than 50 MB"):
        read_documents(huge)
    with pytest.raises(InputError, match="more than 1 MB"):
        read_bytes(write("packed.txt.gz", gzip.compress(bytes(2_000_000))), megabytes=1)
    with pytest.raises(InputError, match="more than 10,000,000 characters"):
        read_documents(write("long.txt", "word " * (MAX_DOCUMENT_CHARACTERS // 5 + 1)))


PARTS = [
    *'ab .,;|"\t\n\r\0-#1_{}[]:<>',
    "text",
    '{"text": "',
    '"}',
    "\\ud800",
    "\\u0000",
    "&#0;",
    "&#xD800;",
    "<p>",
    "é",
]


@settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PARTS), max_size=30).map("".join))
def test_any_content_gives_storable_text_or_an_input_error(write, content):
    readers = [(read_documents, suffix) for suffix in KINDS]
    readers += [(read, suffix) for read in (read_triples, read_names, read_terms) for suffix in (".csv", ".tsv", ".nt")]
    for read, suffix in readers:
        try:
            shown = repr(read(write(f"any{suffix}", content)))
        except InputError as error:
            assert f"any{suffix}" in str(error)
        else:
            assert "\\x00" not in shown.replace("\\\\", "") and "\\ud800" not in shown.replace("\\\\", "")


def test_reading_text_imports_no_other_kinds_library(write):
    script = (
        "import sys, pathlib; from kgbuild.connectors.readers.documents import read_documents;"
        "read_documents(pathlib.Path(sys.argv[1]));"
        "print({'lxml', 'pypdfium2', 'docx', 'conllu', 'py3langid', 'torch'} & sys.modules.keys())"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, write("a.txt", "Ada met Bob.")], capture_output=True, text=True
    )
    assert done.stdout == "set()\n"
