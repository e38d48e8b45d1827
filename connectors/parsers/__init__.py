"""Parsers. Each yields the same sentences in Universal Dependencies."""
