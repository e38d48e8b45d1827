"""The prose of a Word document: its body as it reads with tracked changes accepted."""

import io
import re
from pathlib import Path
from zipfile import ZipFile

import docx

from kgbuild.connectors.readers.characters import clean_line
from kgbuild.connectors.readers.files import MAX_FILE_MEGABYTES, read_bytes, too_large
from kgbuild.connectors.readers.wrapping import unwrap
from kgbuild.errors import InputError

PARAGRAPHS = ".//w:p[not(ancestor::w:tbl or ancestor::w:txbxContent)]"
RUNS = (
    ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent"
    " or w:rPr/*[self::w:vanish or self::w:strike][not(@w:val='0' or @w:val='false')]"
    " or w:rPr/w:vertAlign/@w:val='superscript' and not(translate(w:t, '0123456789,–- ', '')))]"
)
_OTHER_STYLE = re.compile(r"^toc |table of|\bcode\b|preformatted|verbatim|macro|^header|^footer", re.IGNORECASE)
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


def docx_text(path: Path) -> str:
    data = read_bytes(path)
    if data.startswith(OLE_SIGNATURE):
        raise InputError(f"{path} is encrypted, or in Word's old format. Save it as .docx without a password.")
    try:
        unpacked = sum(member.file_size for member in ZipFile(io.BytesIO(data)).infolist())
        if unpacked > MAX_FILE_MEGABYTES * 1_000_000:
            raise too_large(path, MAX_FILE_MEGABYTES)
        document = docx.Document(io.BytesIO(data))
        left_out = {style.style_id for style in document.styles if _OTHER_STYLE.search(style.name or "")}
        paragraphs = [
            "".join(run.text for run in paragraph.xpath(RUNS))
            for paragraph in document.element.body.xpath(PARAGRAPHS)
            if paragraph.style not in left_out
        ]
    except InputError:
        raise
    except Exception as error:  # damage shows as an error of zipfile, zlib, lxml or python-docx
        raise InputError(f"{path} is damaged, or not a Word document. Open it in Word and save it again.") from error
    lines = ("\n".join(filter(None, map(clean_line, paragraph.split("\n")))) for paragraph in paragraphs)
    return "\n".join(map(unwrap, filter(None, lines)))
