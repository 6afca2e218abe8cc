"""The options of each magic. The parsers also feed completion and help."""

import argparse
import math
import shlex
from typing import Any, NoReturn

from cfkernel.lucee.settings import add_lucee_options
from cfkernel.session import UsageError
from cfkernel.values.errors import did_you_mean

NOT_YET = {"%%cfexercise", "%cfcheck"}


class MagicParser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str) -> None:
        self.options: list[str] = []
        super().__init__(name, description=description, add_help=False, allow_abbrev=False)

    def add_argument(self, *names: str, **settings: Any) -> argparse.Action:
        self.options += [name for name in names if name.startswith("-")]
        return super().add_argument(*names, **settings)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{self.prog}: {message}\n{self.format_usage().rstrip()}")

    def read(self, line: str) -> argparse.Namespace:
        try:
            words = shlex.split(line.replace("\N{NO-BREAK SPACE}", " "))
        except ValueError:
            self.error("a quotation mark is not closed, or the line ends in a backslash")
        if "--help" in words or "-h" in words:
            raise UsageError(self.format_help().rstrip())
        args, left_over = self.parse_known_args(words)
        if left_over:
            self.error(self._complaint(left_over[0].partition("=")[0]))
        return args

    def _complaint(self, word: str) -> str:
        if word.startswith(("-", "\N{EN DASH}", "\N{EM DASH}")):
            return f"there is no option {word}. {did_you_mean(word, self.options)}".rstrip()
        return f"did not expect {word!r} here. Anything but options goes on the next line."


def _speed(text: str) -> float:
    try:
        speed = float(text)
    except ValueError:
        speed = math.nan
    if not (speed == 0 or 0.001 <= speed < math.inf):
        raise argparse.ArgumentTypeError(f"give 0, or a number from 0.001 up, not {text!r}")
    return speed


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"give a whole number from 1 up, not {text!r}")
    return int(text)


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError(f"give a number of seconds above 0, not {text!r}")
    return seconds


def _names(text: str) -> list[str]:
    names = [name for name in text.split(",") if name]
    if not names or not all(name.isidentifier() for name in names):
        raise argparse.ArgumentTypeError(f"{text!r} is not the name of a variable")
    return names


CFML = MagicParser("%%cfml", "Runs the cell as CFML.")
CFML.add_argument("--seed", type=int, metavar="N", help="repeat the run that has this seed")
CFML.add_argument("--schedule", metavar="S", help="repeat the run that has this schedule")
CFML.add_argument("--runs", type=_count, metavar="N", help="tally the outcomes of N seeds, changing nothing")
CFML.add_argument("--speed", type=_speed, default=1.0, metavar="X", help="run the clock X times as fast; 0: no waiting")
CFML.add_argument("--no-widget", action="store_true", help="show the page's output without the threads")
CFML.add_argument(
    "-i", dest="inputs", type=_names, action="extend", default=[], metavar="NAME", help="copy a Python variable in"
)
CFML.add_argument(
    "-o", dest="outputs", type=_names, action="extend", default=[], metavar="NAME", help="copy a variable out to Python"
)

CFSTEP = MagicParser("%%cfstep", "Makes you the scheduler: you choose which thread takes each step. Changes nothing.")
CFSTEP.add_argument("--seed", type=int, metavar="N", help="the seed of the random numbers")
CFSTEP.add_argument("--schedule", metavar="S", help="start where this schedule ends")

CFEXPLORE = MagicParser("%%cfexplore", "Lists every outcome that the cell can have. Changes nothing.")
CFEXPLORE.add_argument(
    "--predict",
    nargs="+",
    action="extend",
    default=[],
    metavar="TEXT",
    help="the outputs you expect, deadlock or error",
)
CFEXPLORE.add_argument("--budget", type=_seconds, default=10.0, metavar="SECONDS", help="when to give up (default: 10)")
CFEXPLORE.add_argument("--seed", type=int, metavar="N", help="the seed of the random numbers (default: 1)")

for _parser in (CFML, CFSTEP, CFEXPLORE):
    _parser.add_argument("--requests", type=_count, metavar="N", help="run it as N simultaneous requests")
    _parser.add_argument(
        "--java", type=int, default=21, metavar="N", help="17 makes terminate a forced stop (default: 21)"
    )
    _parser.add_argument(
        "--network", action="store_true", help="let cfhttp send real requests to URLs that have no mock"
    )

CFMOCK = MagicParser("%%cfmock", "Makes the cell's text the reply that cfhttp gets from a URL.")
CFMOCK.add_argument("url", metavar="URL")
CFMOCK.add_argument("--method", metavar="M", help="answer only this method (default: any)")
CFMOCK.add_argument("--status", type=int, default=200, metavar="N", help="the reply's status (default: 200)")
CFMOCK.add_argument("--latency", type=int, default=100, metavar="MS", help="how long a reply takes (default: 100)")
CFMOCK.add_argument("--fail-first", type=int, default=0, metavar="N", help="answer 503 the first N times in each run")

CFC = MagicParser("%%cfc", "Defines a component.")
CFC.add_argument("name", metavar="NAME")

LUCEE = MagicParser("%%lucee", "Runs the cell on real Lucee, with your full rights, and shows it beside our result.")
add_lucee_options(LUCEE)
LUCEE.add_argument("--network", action="store_true", help="let cfhttp send real requests to URLs that have no mock")

CFTHREADS = MagicParser("%cfthreads", "Shows the notebook's threads.")
CFTHREADS.add_argument("--stop", action="store_true", help="first stop those that are alive")

CFRESET = MagicParser(
    "%cfreset", "Stops every thread and forgets all variables and functions. Mocks and components stay."
)

PARSERS = {parser.prog: parser for parser in (CFML, CFSTEP, CFEXPLORE, CFMOCK, CFC, LUCEE, CFTHREADS, CFRESET)}
