import pytest

from kgbuild.connectors.readers.documents import read_documents


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def text_of(write):
    def text_of(name, content):
        (document,) = read_documents(write(name, content))
        return document.text

    return text_of
