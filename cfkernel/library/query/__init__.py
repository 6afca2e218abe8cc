"""In-memory queries."""
