"""The built-in functions that work on values, one module to a topic.

A new module here needs no listing: `library.topics` finds it, and imports it when one of its names is first wanted.
"""
