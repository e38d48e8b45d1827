"""Building a pre-trained model from labelled sentences, a corpus and a knowledge base."""
