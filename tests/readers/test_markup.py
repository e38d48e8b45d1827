import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from kgbuild.connectors.readers.documents import read_documents
from kgbuild.errors import InputError

PROSE = "Early life\nObama was born in Honolulu, Hawaii.\nHe married Michelle Robinson."


def test_markdown_keeps_only_prose(text_of):
    source = """---
author: Jane Doe
---
# Early life

- [Home](index.md)
- [Joe Biden](biden.md)

**Obama** was born
in [Honolulu](https://example.org), `Hawaii`.[^1] ![Map of Kenya](map.png)

```python
print("Ada founded Acme.")
```

| Name | Spouse |
|---|---|
| Ada | Bob |

<!-- Bob founded Acme. -->
> He married ~~Jane Doe~~ [[Michelle Obama|Michelle Robinson]].
"""
    assert text_of("a.md", source) == PROSE


def test_html_keeps_only_prose(text_of):
    source = """<?xml version="1.0" encoding="iso-8859-2"?><html><head><title>Site</title><style>p {}</style></head>
    <body class="with-sidebar"><header>Daily Paper</header><nav>Home</nav><div class="site-menu">Ada, Bob</div>
    <div class="has-sidebar"><h2>Early life<span class="mw-editsection">edit</span></h2>
    <p>O<b>bama</b> was born
       in <a href="h">Honolulu</a>,&nbsp;Hawaii.<sup><a href="#1">1</a></sup><script>ada()</script>
    <pre>Ada founded Acme.</pre><table><tr><td>Ada<td>Bob</table><p hidden>Bob founded Acme.</p>
    <ul><li><a href="b">Joe Biden</a></li><li>He married <!-- x -->Michelle Robinson.</li></ul></div>
    <footer>Owned by Acme.</footer></body></html>"""
    assert text_of("a.html", source) == PROSE


def test_a_page_that_is_laid_out_in_a_table_is_read(text_of):
    article = "Zoë was born in Honolulu. " * 20
    assert text_of("a.htm", f"<table><tr><td>Home<td>{article}</table>") == article.strip()


def test_line_breaks_part_an_address_but_not_a_sentence(text_of):
    source = "<p>Ada Lovelace<br>Acme<br>London</p><p>Ada Lovelace was born in<br>London in 1815.</p>"
    assert text_of("a.html", source) == "Ada Lovelace\nAcme\nLondon\nAda Lovelace was born in London in 1815."


def test_unclosed_tags_lose_no_text(text_of):
    assert text_of("a.html", "<div>Ada met Bob." * 1000).count("Ada met Bob.") == 1000
    with pytest.raises(InputError, match="more than 2,000 deep"):
        text_of("a.html", "<div>Ada met Bob." * 3000)


def test_word_keeps_only_the_body_with_changes_accepted(tmp_path):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Acme, London"
    for style in ("toc 1", "Source Code"):
        document.styles.add_style(style, WD_STYLE_TYPE.PARAGRAPH)
        document.add_paragraph("Ada founded Acme.", style)
    document.add_heading("Early life")
    document.add_paragraph("Obama was born in Honolulu,\u00a0Hawaii.").add_run("12").font.superscript = True
    document.add_table(1, 1).cell(0, 0).text = "Ada"
    changed = document.add_paragraph("He married ")._p
    changed.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>Jane Doe.</w:delText></w:r></w:del>"))
    changed.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>Michelle Robinson.</w:t></w:r></w:ins>"))
    document.save(tmp_path / "a.docx")
    assert [document.text for document in read_documents(tmp_path / "a.docx")] == [PROSE]
