"""One kind of finding to a file."""
