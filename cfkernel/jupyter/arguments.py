"""The options of each magic. The parsers also feed completion and help."""

import argparse
import math

from cfkernel.analysis.exercises import Goal
from cfkernel.analysis.exercises.rules import CFCHECK, CFGIVEN, exercise_id
from cfkernel.lucee.settings import add_lucee_options
from cfkernel.messages import say
from cfkernel.messages.parsers import Later
from cfkernel.run_options import (
    add_network_option,
    add_replay_options,
    add_requests_options,
    add_search_options,
    add_server_options,
)
from cfkernel.session.magic_lines import CFC, CFFILE, CFMOCK, CFSQL, MagicParser, count


def _speed(text: str) -> float:
    try:
        speed = float(text)
    except ValueError:
        speed = math.nan
    if not (speed == 0 or 0.001 <= speed < math.inf):
        raise argparse.ArgumentTypeError(say("usage.speed", text=text))
    return speed


def _names(text: str) -> list[str]:
    names = [name for name in text.split(",") if name]
    if not names or not all(name.isidentifier() for name in names):
        raise argparse.ArgumentTypeError(say("python.no-name", text=repr(text)))
    return names


CFML = MagicParser("%%cfml", Later("help.cfml"))
CFEXERCISE = MagicParser("%%cfexercise", Later("help.cfexercise"))
CFEXERCISE.add_argument("id", type=exercise_id, metavar="ID")
CFEXERCISE.add_argument("--with", dest="set_up", type=exercise_id, metavar="NAME", help=Later("help.cfexercise.with"))
for _parser in (CFML, CFEXERCISE):
    add_replay_options(_parser)
    _parser.add_argument("--runs", type=count, metavar="N", help=Later("help.cfml.runs"))
    _parser.add_argument("--speed", type=_speed, default=1.0, metavar="X", help=Later("help.cfml.speed"))
    _parser.add_argument("--no-widget", action="store_true", help=Later("help.cfml.no-widget"))
    _parser.add_argument(
        "-i", dest="inputs", type=_names, action="extend", default=[], metavar="NAME", help=Later("help.cfml.in")
    )
    _parser.add_argument(
        "-o",
        dest="outputs",
        type=_names,
        action="extend",
        default=[],
        metavar="NAME",
        help=Later("help.cfml.out"),
    )

CFSTEP = MagicParser("%%cfstep", Later("help.cfstep"))
CFSTEP.add_argument("--seed", type=int, metavar="N", help=Later("help.cfstep.seed"))
CFSTEP.add_argument("--schedule", metavar="S", help=Later("help.cfstep.schedule"))
CFSTEP.add_argument("--goal", type=Goal, metavar="GOAL", help=Later("help.cfstep.goal"))

CFEXPLORE = MagicParser("%%cfexplore", Later("help.cfexplore"))
add_search_options(CFEXPLORE)

for _parser in (CFML, CFEXERCISE, CFSTEP, CFEXPLORE):
    add_server_options(_parser)

LUCEE = MagicParser("%%lucee", Later("help.lucee"))
add_lucee_options(LUCEE)
add_requests_options(LUCEE)
add_network_option(LUCEE)

CFTHREADS = MagicParser("%cfthreads", Later("help.cfthreads"))
CFTHREADS.add_argument("--stop", action="store_true", help=Later("help.cfthreads.stop"))

CFRESET = MagicParser("%cfreset", Later("help.cfreset"))

CFPROGRESS = MagicParser("%cfprogress", Later("help.cfprogress"))

PARSERS = {
    parser.prog: parser
    for parser in (
        CFML,
        CFSTEP,
        CFEXPLORE,
        CFGIVEN,
        CFEXERCISE,
        CFCHECK,
        CFMOCK,
        CFC,
        CFFILE,
        CFSQL,
        LUCEE,
        CFTHREADS,
        CFRESET,
        CFPROGRESS,
    )
}
