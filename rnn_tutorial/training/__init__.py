"""Learning rules written by hand."""
