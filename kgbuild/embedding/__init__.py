"""Textual relation embedding (Chen et al., 2019) and its index."""
