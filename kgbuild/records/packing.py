"""Documents and analyses as bytes, the form in which they are stored and travel to and from workers."""

import zlib

from msgspec import msgpack

from kgbuild.records.analysis import Analysis
from kgbuild.records.text import Document


def pack(record: Document | Analysis) -> bytes:
    return zlib.compress(msgpack.encode(record), level=1)


def unpack_document(packed: bytes) -> Document:
    return msgpack.decode(zlib.decompress(packed), type=Document)


def unpack_analysis(packed: bytes) -> Analysis:
    return msgpack.decode(zlib.decompress(packed), type=Analysis)
