"""Readers: files to documents, triples, names, terms and marked pairs."""
