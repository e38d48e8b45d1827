"""Clusters marked pairs into a given number of relations."""
