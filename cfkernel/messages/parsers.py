"""A parser of options that speaks the user's language: give it `help=Later("help.KEY")`."""

import argparse
import re
from collections.abc import Callable, Iterable
from typing import Any, NoReturn, Self

from cfkernel.messages import catalogue, language, pieces_of, say, say_in

_TOPIC = "usage"


class Later(str):
    """A message that is looked up when it is shown, since parsers are made before the language is known."""

    args: dict[str, object]

    def __new__(cls, key: str, /, **args: object) -> Self:
        later = super().__new__(cls, key)
        later.args = args
        return later


def _said(text: str | None) -> str | None:
    return say(text, **text.args) if isinstance(text, Later) else text


def _translated(text: str, family: str) -> str:
    """Puts what argparse wrote into the user's language, by the first English message of the family that fits.

    argparse's own way is gettext, which would change the language of every parser in the process.
    """
    if language() == "en":
        return text
    for key in (key for key in catalogue(_TOPIC) if key.startswith(family)):
        names = pieces_of(key)[1::2]
        english = re.escape(say_in("en", key, **{name: f"<{name}>" for name in names}))
        if found := re.fullmatch(re.sub(r"<\w+>", r"(?P\g<0>.+?)", english), text, re.DOTALL):
            return say(key, **{name: _part(name, part) for name, part in found.groupdict().items()})
    return text


def _part(name: str, text: str) -> str:
    if name == "complaint":
        return _translated(text, "argparse.complaint.")
    return _value_names(text) if name == "names" else text


def _value_names(text: str) -> str:
    """Such as the FILE of `--mocks FILE`."""
    return re.sub("[A-Z]{3,}", lambda word: catalogue(_TOPIC).get(f"argparse.value.{word[0]}", word[0]), text)


class _Formatter(argparse.HelpFormatter):
    def add_usage(self, usage: str | None, actions: Iterable[Any], groups: Iterable[Any], prefix: Any = None) -> None:
        super().add_usage(usage, actions, groups, f"{say('argparse.usage')} " if prefix is None else prefix)

    def start_section(self, heading: str | None) -> None:
        super().start_section(_translated(_said(heading) or "", "argparse.heading."))

    def add_text(self, text: str | None) -> None:
        super().add_text(_said(text))

    def _get_help_string(self, action: argparse.Action) -> str | None:
        return (_said(action.help) or "").replace("%", "%%") if isinstance(action.help, Later) else action.help

    def _metavar_formatter(self, action: argparse.Action, default_metavar: str) -> Callable[[int], tuple[str, ...]]:
        names = super()._metavar_formatter(action, default_metavar)
        return (
            names if language() == "en" else lambda count: tuple(name and _value_names(name) for name in names(count))
        )


class Parser(argparse.ArgumentParser):
    """`help`, `description`, `epilog` and a group's `title` may each be a `Later`. Its subcommands are Parsers too."""

    def __init__(self, *args: Any, add_help: bool = True, **settings: Any) -> None:
        settings = {"allow_abbrev": False, "formatter_class": _Formatter, "add_help": False, **settings}
        super().__init__(*args, **settings)
        if add_help:
            self.add_argument("-h", "--help", action="help", help=Later("argparse.help"))

    def error(self, message: str) -> NoReturn:
        self.refuse(_translated(message, "argparse.complaint."))

    def refuse(self, complaint: str) -> NoReturn:
        self.exit(2, f"{self.format_usage()}{say('argparse.error', command=self.prog, complaint=complaint)}\n")
