"""The graph as one HTML page that needs no network."""

from kgbuild.connectors.viewer.maps import Maps, TextualRelation
from kgbuild.connectors.viewer.page import render

__all__ = ["Maps", "TextualRelation", "render"]
