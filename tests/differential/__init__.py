"""Generates expressions and calls, and compares what real Lucee and our machine give for them. See docs/lucee.md."""
