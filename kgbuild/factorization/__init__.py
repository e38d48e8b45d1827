"""One family of scoring functions, for the relation autoencoder's decoder and for completion."""
