"""Findings, stepping by hand, and the search for every outcome."""
