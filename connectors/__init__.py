"""All that touches the outside: readers, parsers, graph databases, exports and clusters."""
