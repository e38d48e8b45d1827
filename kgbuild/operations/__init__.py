"""The work behind `KnowledgeGraph`: each module joins stages, connectors and the ledger for one job."""
