import textwrap
from bisect import bisect_right

import pytest
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph, Preformatted, Table

from kgbuild.connectors.readers.documents import read_documents
from kgbuild.errors import InputError

LAW = (
    "Barack Obama studied law at Harvard Law School, where the other editors chose him to lead the Harvard Law Review. "
    "He then went back to Chicago and taught there for twelve years."
)
FAMILY = (
    "Michelle Robinson grew up on the South Side of Chicago and went to Princeton University, as her brother Craig "
    "Robinson had done. She later joined the law firm Sidley Austin."
)


@pytest.fixture
def draw(tmp_path):
    """Makes a PDF from pages of (x, y, text) or (x, y, text, size)."""

    def draw(*pages, font="Helvetica", **options):
        canvas = Canvas(str(tmp_path / "a.pdf"), **options)
        for page in pages:
            for x, y, text, *size in page:
                canvas.setFont(font, *size or [10])
                canvas.drawString(x, y, text)
            canvas.showPage()
        canvas.save()
        return tmp_path / "a.pdf"

    return draw


def column(text, x=50, top=700, width=45):
    return [(x, top - 12 * row, line) for row, line in enumerate(textwrap.wrap(text, width))]


def lines_of(path):
    return read_documents(path)[0].text.split("\n")


def page_of(document, words):
    return bisect_right(document.page_starts, document.text.index(words))


@pytest.mark.parametrize("by_rows", [False, True])
def test_two_columns_are_read_one_after_the_other(draw, by_rows):
    page = [*column(LAW), *column(FAMILY, x=310)]
    if by_rows:
        page.sort(key=lambda line: -line[1])
    title = "A title that is long enough to reach across both columns"
    assert lines_of(draw([(100, 740, title, 14), *page])) == [title, LAW, FAMILY]


def test_a_sentence_runs_on_past_a_footnote_a_footer_and_a_header(draw):
    lines = column(LAW)
    first = [*lines[:2], (50, 100, "A note on the sources.", 7)]
    pages = [first, lines[2:], [], column(FAMILY)]
    framed = [[(50, 800, "Acme Annual Report"), *page, (290, 30, f"Page {n}")] for n, page in enumerate(pages, 1)]
    (document,) = read_documents(draw(*framed))
    assert document.text.split("\n") == ["A note on the sources.", LAW, FAMILY]
    assert [page_of(document, words) for words in ("A note", "Barack", "twelve", "Michelle")] == [1, 1, 2, 4]


def test_hyphenation_is_mended(draw):
    lines = ["Barack Obama was born in the city of Hono-", "lulu and became the first African-", "American president."]
    assert lines_of(draw([(50, 700 - 12 * row, line) for row, line in enumerate(lines)])) == [
        "Barack Obama was born in the city of Honolulu and became the first African-American president."
    ]


def test_a_typewritten_page_is_not_taken_for_code(draw):
    assert lines_of(draw(column(LAW), font="Courier")) == [LAW]


def test_a_typeset_article_keeps_its_paragraphs_and_loses_its_code_and_tables(tmp_path):
    styles = getSampleStyleSheet()
    styles["BodyText"].alignment = 4
    story, expected = [], []
    for number in range(12):
        story += [
            Paragraph(f"Part {number}", styles["Heading2"]),
            Paragraph(f"{LAW}<super size=6>7</super> {FAMILY}", styles["BodyText"]),
            Table([["Ada Lovelace", "Acme", "London"], ["Bob", "Initech", "Paris"]], colWidths=80),
            Preformatted("print('Ada founded Acme.')", styles["Code"]),
        ]
        expected += [f"Part {number}", f"{LAW} {FAMILY}"]

    def decorate(canvas, template):
        canvas.drawString(50, 810, f"Journal of Examples {template.page}")
        canvas.saveState()
        canvas.rotate(90)
        canvas.drawString(300, -20, "Downloaded by Jane Doe")
        canvas.restoreState()

    frames = [Frame(x, 300, 250, 490) for x in (40, 305)]
    template = BaseDocTemplate(str(tmp_path / "a.pdf"), pageTemplates=[PageTemplate(frames=frames, onPage=decorate)])
    template.build(story)
    assert lines_of(tmp_path / "a.pdf") == expected


def test_an_encrypted_pdf_is_named(draw):
    with pytest.raises(InputError, match=r"a\.pdf is encrypted"):
        read_documents(draw(column(LAW), encrypt="secret"))


@pytest.mark.parametrize(("ending", "cause"), [(b"", "is truncated"), (b"\n%%EOF", "damaged")])
def test_a_cut_pdf_is_named(draw, ending, cause):
    path = draw(column(LAW))
    path.write_bytes(path.read_bytes()[:600] + ending)
    with pytest.raises(InputError, match=cause):
        read_documents(path)


def test_a_scanned_pdf_is_named(tmp_path):
    Image.new("L", (60, 80), "white").save(tmp_path / "a.pdf")
    with pytest.raises(InputError, match=r"a\.pdf is scanned.*OCR"):
        read_documents(tmp_path / "a.pdf")
