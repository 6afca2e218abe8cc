"""The options of each magic. The parsers also feed completion and help."""

import argparse
import math

from cfkernel.analysis.exercises import Goal
from cfkernel.analysis.exercises.rules import CFCHECK, exercise_id
from cfkernel.lucee.settings import add_lucee_options
from cfkernel.messages import say
from cfkernel.session.magic_lines import CFC, CFMOCK, MagicParser, count


def _speed(text: str) -> float:
    try:
        speed = float(text)
    except ValueError:
        speed = math.nan
    if not (speed == 0 or 0.001 <= speed < math.inf):
        raise argparse.ArgumentTypeError(say("usage.speed", text=text))
    return speed


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds < math.inf:
        raise argparse.ArgumentTypeError(say("usage.seconds", text=text))
    return seconds


def _names(text: str) -> list[str]:
    names = [name for name in text.split(",") if name]
    if not names or not all(name.isidentifier() for name in names):
        raise argparse.ArgumentTypeError(f"{text!r} is not the name of a variable")
    return names


CFML = MagicParser("%%cfml", "Runs the cell as CFML.")
CFEXERCISE = MagicParser("%%cfexercise", "Keeps the cell as the answer to an exercise, and runs it once.")
CFEXERCISE.add_argument("id", type=exercise_id, metavar="ID")
for _parser in (CFML, CFEXERCISE):
    _parser.add_argument("--seed", type=int, metavar="N", help="repeat the run that has this seed")
    _parser.add_argument("--schedule", metavar="S", help="repeat the run that has this schedule")
    _parser.add_argument("--runs", type=count, metavar="N", help="tally the outcomes of N seeds, changing nothing")
    _parser.add_argument(
        "--speed", type=_speed, default=1.0, metavar="X", help="run the clock X times as fast; 0: no waiting"
    )
    _parser.add_argument("--no-widget", action="store_true", help="show the page's output without the threads")
    _parser.add_argument(
        "-i", dest="inputs", type=_names, action="extend", default=[], metavar="NAME", help="copy a Python variable in"
    )
    _parser.add_argument(
        "-o",
        dest="outputs",
        type=_names,
        action="extend",
        default=[],
        metavar="NAME",
        help="copy a variable out to Python",
    )

CFSTEP = MagicParser("%%cfstep", "Makes you the scheduler: you choose which thread takes each step. Changes nothing.")
CFSTEP.add_argument("--seed", type=int, metavar="N", help="the seed of the random numbers")
CFSTEP.add_argument("--schedule", metavar="S", help="start where this schedule ends")
CFSTEP.add_argument("--goal", type=Goal, metavar="GOAL", help='what wins: an output, "not OUTPUT", deadlock or error')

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

for _parser in (CFML, CFEXERCISE, CFSTEP, CFEXPLORE):
    _parser.add_argument("--requests", type=count, metavar="N", help="run it as N simultaneous requests")
    _parser.add_argument(
        "--java", type=int, default=21, metavar="N", help="17 makes terminate a forced stop (default: 21)"
    )
    _parser.add_argument(
        "--network", action="store_true", help="let cfhttp send real requests to URLs that have no mock"
    )

LUCEE = MagicParser("%%lucee", "Runs the cell on real Lucee, with your full rights, and shows it beside our result.")
add_lucee_options(LUCEE)
LUCEE.add_argument("--network", action="store_true", help="let cfhttp send real requests to URLs that have no mock")

CFTHREADS = MagicParser("%cfthreads", "Shows the notebook's threads.")
CFTHREADS.add_argument("--stop", action="store_true", help="first stop those that are alive")

CFRESET = MagicParser(
    "%cfreset", "Stops every thread and forgets all variables and functions. Mocks and components stay."
)

PARSERS = {
    parser.prog: parser
    for parser in (CFML, CFSTEP, CFEXPLORE, CFEXERCISE, CFCHECK, CFMOCK, CFC, LUCEE, CFTHREADS, CFRESET)
}
