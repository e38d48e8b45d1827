"""The contextual extractor, which finds mentions and scores their pairs."""
