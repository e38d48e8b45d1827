"""Mentions to entities, within a document and across documents."""
