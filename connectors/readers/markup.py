"""The prose of HTML, and of Markdown by way of HTML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from lxml import etree

from kgbuild.connectors.readers.characters import clean, clean_line
from kgbuild.connectors.readers.wrapping import Mender, ends_sentence, unwrap
from kgbuild.errors import InputError

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | {
    *("p", "div", "li", "ul", "ol", "dl", "dt", "dd", "blockquote", "section", "article", "main", "header", "footer"),
    *("figure", "figcaption", "address", "details", "summary", "table", "tr", "td", "th", "hr", "pre", "center"),
    *("nav", "aside", "form", "fieldset"),
}
NEVER_PROSE = frozenset(
    {
        *("head", "title", "script", "style", "noscript", "template", "svg", "math", "iframe", "object", "video"),
        *("audio", "nav", "menu", "aside", "footer", "dialog", "button", "select", "textarea", "label", "pre"),
        *("caption", "del", "s", "strike", "rt"),
    }
)
FURNITURE_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "search", "menu", "dialog"})
LAYOUT_CELL_CHARACTERS = 300
"""A cell with this much text lays out a page; smaller ones hold data."""
MENU_SHARE = 0.7

_FURNITURE_NAME = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navbox|navigation|menu|sidebar|footer|breadcrumbs?|toc|cookies?|cookie-\w+|infobox"
    r"|hatnote|reflist|editsection|headerlink|sr-only)(?:\s|$)",
    re.IGNORECASE,
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NOTE_MARK = re.compile(r"\[.*\]|[\d\s,–*†‡-]+")
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)[ \t]*\n[\w\"#].*?\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]{1,40}\]:?")
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|\n]{1,200}\|)?([^\[\]|\n]{1,200})\]\]")
_LINE_BREAK = "\u2028"


def markdown_text(path: Path, source: str) -> str:
    from markdown_it import MarkdownIt

    source = _WIKI_LINK.sub(r"\1", _FOOTNOTE_MARK.sub("", _FRONT_MATTER.sub("", clean(source))))
    return html_text(path, MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(source))


def html_text(path: Path, source: str) -> str:
    # The text is already decoded, so an encoding that the page declares must not count.
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(f"{clean(source)}<p>".encode(), parser)
    if any(entry.level_name == "FATAL" for entry in parser.error_log):
        raise InputError(f"{path} nests its tags more than 2,000 deep. Close them, or save the page as text.")
    if root is None:
        return ""
    main = root.findall(".//main")
    content = main[0] if len(main) == 1 else root
    mender = Mender(_text_of(content))
    paragraphs = (
        unwrap("\n".join(filter(None, (clean_line(mender.join(line)) for line in block.text.split(_LINE_BREAK)))))
        for block in _blocks(content)
        if not block.is_menu()
    )
    return "\n".join(filter(None, paragraphs))


@dataclass
class _Block:
    parts: list[str] = field(default_factory=list)
    linked: int = 0
    """How many of its characters lie in links."""
    is_heading: bool = False

    @property
    def text(self) -> str:
        return "".join(self.parts)

    def is_menu(self) -> bool:
        is_linked = self.linked > MENU_SHARE * _letters(self.text)
        return is_linked and not self.is_heading and not ends_sentence(self.text.rstrip())


def _blocks(content: etree._Element) -> Iterator[_Block]:
    prose = _paragraph_characters(content)
    block, links = _Block(), 0
    walk = etree.iterwalk(content, events=("start", "end"))
    for event, element in walk:
        opens = event == "start"
        if element.tag in BLOCKS:
            yield block
            block = _Block(is_heading=opens and element.tag in HEADINGS)
        if element.tag == "a" and "href" in element.attrib:
            links += 1 if opens else -1
        if not opens:
            text = None if element is content else element.tail
        elif _is_left_out(element, prose):
            walk.skip_subtree()
            continue
        else:
            text = _LINE_BREAK if element.tag == "br" else element.text
        if text:
            block.parts.append(text)
            block.linked += _letters(text) if links else 0
    yield block


def _is_left_out(element: etree._Element, prose: int) -> bool:
    if element.tag in NEVER_PROSE:
        return True
    if element.tag == "header":
        return next(element.iterancestors("article", "main", "section"), None) is None
    if element.tag in ("td", "th"):
        return len(_text_of(element).strip()) < LAYOUT_CELL_CHARACTERS
    if element.tag == "sup" and _NOTE_MARK.fullmatch(_text_of(element)):
        return True
    if not element.attrib or element.tag in ("html", "body", "main", *HEADINGS):
        return False
    if "hidden" in element.attrib or element.get("aria-hidden") == "true" or element.get("role") in FURNITURE_ROLES:
        return True
    if _HIDDEN_STYLE.search(element.get("style", "")):
        return True
    # A wrapper around the whole article may well be of the class "with-sidebar".
    is_named_furniture = _FURNITURE_NAME.search(f"{element.get('class', '')} {element.get('id', '')}") is not None
    return is_named_furniture and element.tag != "section" and 2 * _paragraph_characters(element) <= prose


def _text_of(element: etree._Element) -> str:
    return etree.tostring(element, method="text", encoding="unicode", with_tail=False)


def _paragraph_characters(element: etree._Element) -> int:
    return sum(len(_text_of(paragraph)) for paragraph in element.iter("p"))


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
