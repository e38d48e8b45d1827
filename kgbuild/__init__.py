"""Turn English documents into a knowledge graph and propose its missing links."""
