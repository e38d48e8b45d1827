"""Graph databases: projections of the ledger that answer Cypher."""
