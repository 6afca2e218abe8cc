"""Help on built-ins and tags. Its English is in their docstrings, and is the key in `library_help.LANGUAGE.json`.

So a docstring that changes loses its translation, which a test notices.
"""

from cfkernel.messages import catalogue, language


def translated_help(english: str) -> str:
    return english if language() == "en" else catalogue("library_help").get(english, english)
