"""The command line: each command parses its arguments, calls the facade and prints."""
