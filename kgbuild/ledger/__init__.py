"""A workspace on disk: the ledger of what the user gave, the archive of analyses, and the states built from them."""
