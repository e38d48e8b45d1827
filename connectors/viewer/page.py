"""Joins the content, the page's own files and the drawing library into one document."""

import base64
import hashlib
import json
from importlib import metadata, resources
from pathlib import Path
from string import Template

from kgbuild.connectors.viewer.content import page_content
from kgbuild.connectors.viewer.maps import Maps
from kgbuild.records.graph import Graph

_SCRIPTS = ("shared.js", "details.js", "canvas.js", "controls.js", "relations.js")


def render(graph: Graph, maps: Maps | None = None) -> str:
    """The page. It draws `graph.predictions` apart from the facts."""
    files = resources.files("kgbuild.connectors.viewer")
    # Read as a file, because importing pyvis loads IPython.
    library = Path(str(metadata.distribution("pyvis").locate_file("pyvis/lib/vis-9.1.2/vis-network.min.js")))
    ours = [(files / name).read_text(encoding="utf-8") for name in _SCRIPTS]
    script = "\n".join([library.read_text(encoding="utf-8"), *ours])
    content = json.dumps(page_content(graph, maps or Maps()), ensure_ascii=False, separators=(",", ":"))
    return Template((files / "page.html").read_text(encoding="utf-8")).substitute(
        style=(files / "page.css").read_text(encoding="utf-8"),
        content=content.replace("<", "\\u003c"),  # so that no name can end the element that holds it
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
