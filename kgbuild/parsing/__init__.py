"""Text to sentences: what is done before and after any parser."""
