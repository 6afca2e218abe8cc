"""Happens-before, and the accesses that it leaves unordered."""
