"""Threads, locks, futures and parallel loops."""
