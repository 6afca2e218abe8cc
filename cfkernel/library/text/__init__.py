"""Strings, lists, regular expressions, JSON, escaping and locales."""
