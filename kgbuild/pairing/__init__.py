"""Pairs of mentions and the dependency paths between them."""
