"""Calls of built-ins: for every function in our registry, with the arguments that Lucee's signature gives it."""

import re
from functools import cache

from cfkernel.library.registry import FUNCTIONS
from differential.pools import SIGNATURES, TYPES, of_type, pool

# These act on threads, output or the request, and give no value that follows from their arguments alone.
_ACTING_TOPICS = {"threads", "futures", "output", "dump", "flow"}
_ACTING = {"createobject", "invoke", "setvariable", "setlocale", "settimezone", "cleartimezone"}
# They get only the literal addresses of their `CALLS`, so that Lucee never tries to resolve a name.
_LOOK_UP_HOSTS = {"isipv6", "islocalhost", "isipinrange"}
_NUMBER_IN_QUOTES = re.compile(r'" *[-+]?[\d.e]+ *"')
_SCALARS = ("string", "numeric", "boolean", "date")
# How often an argument is an edge value, a value of any type, or another call. The rest are plausible.
EDGE, WRONG, NESTED = 0.10, 0.04, 0.07


@cache
def functions():
    return [
        name
        for name in FUNCTIONS
        if name in SIGNATURES and name not in _ACTING and FUNCTIONS[name].topic not in _ACTING_TOPICS
    ]


@cache
def _giving(type_name):
    """The functions that may stand for an argument of this type."""
    wanted = (*_SCALARS, "array", "struct") if type_name == "any" else (type_name,)
    return [name for name in functions() if SIGNATURES[name]["returns"] in wanted and not FUNCTIONS[name].mutates]


def _names(function, index):
    return SIGNATURES[function]["arguments"][index].split(",")


def _plausible(random, function, index):
    type_name = SIGNATURES[function]["types"][index]
    return random.choice(pool(function, _names(function, index)[0]) or of_type("usual", type_name))


def _argument(random, function, index):
    type_name, luck = SIGNATURES[function]["types"][index], random.random()
    # A count of millions would only fill Lucee's memory.
    is_count = type_name == "numeric" and not _names(function, index)[0].lower().startswith("number")
    if luck < EDGE:
        return random.choice(of_type("edge", "count" if is_count else type_name))
    if luck < EDGE + WRONG:
        return random.choice(TYPES["usual"]["any"])
    if luck < EDGE + WRONG + NESTED and not is_count and _giving(type_name):
        return plausible_call(random, random.choice(_giving(type_name)))
    return _plausible(random, function, index)


def _count(random, function):
    """How many arguments to give. Each optional one is less likely than the last."""
    signature = SIGNATURES[function]
    count = signature["required"]
    while count < len(signature["arguments"]) and random.random() < 0.6:
        count += 1
    return count


def plausible_call(random, function):
    if whole := pool(function, "CALLS"):
        return f"{SIGNATURES[function]['name']}({random.choice(whole)})"
    arguments = [_plausible(random, function, index) for index in range(SIGNATURES[function]["required"])]
    return f"{SIGNATURES[function]['name']}({', '.join(arguments)})"


def _named(random, function, arguments, receiver):
    required = SIGNATURES[function]["required"]
    named = [
        f"{random.choice(_names(function, index))} = {value}"
        for index, value in enumerate(arguments)
        if index != receiver and (index < required or random.random() < 0.8)
    ]
    random.shuffle(named)
    return named


def _member(random, function):
    """The name of a member form and its receiver's place, or None. Lucee's data names only one; we may know more."""
    signature, ours = SIGNATURES[function], FUNCTIONS[function]
    forms = [(each.partition(".")[2], ours.receiver) for each in ours.members]
    if "member" in signature:
        forms.append((signature["member"][1], signature["member"][2]))
    return random.choice(forms) if forms else None


def _is_random_on_lucee(function, place, receiver):
    """`"8".abs()` and `"2020-01-15".year()` throw there, until another such member has run; then they run that one."""
    if function in ("year", "week"):
        return receiver.startswith('"')
    return SIGNATURES[function]["types"][place] == "numeric" and _NUMBER_IN_QUOTES.fullmatch(receiver)


def call(random, function):
    """One case: an expression, or a function's body where there is more to see than the result."""
    signature = SIGNATURES[function]
    if pool(function, "CALLS") and (signature.get("variadic") or function in _LOOK_UP_HOSTS or random.random() < 0.5):
        return _observed(plausible_call(random, function), [])
    arguments = [_argument(random, function, index) for index in range(_count(random, function))]
    member = _member(random, function) if random.random() < 0.3 else None
    place = member[1] if member and member[1] < len(arguments) else None
    if place is not None and _is_random_on_lucee(function, place, arguments[place]):
        place = None
    holds_things = bool(arguments) and signature["types"][0] not in _SCALARS
    # Now and then a function that should change nothing is watched too.
    watched = holds_things and place in (None, 0) and (FUNCTIONS[function].mutates or random.random() < 0.15)
    setup = []
    if place is not None or watched:
        setup.append(f"var x = {arguments[place or 0]};")
        arguments[place or 0] = "x"
    if random.random() < (0.15 if place is None else 0.08):
        given = _named(random, function, arguments, place)
    else:
        given = [value for index, value in enumerate(arguments) if index != place]
    callee = signature["name"] if place is None else f"x.{member[0]}"
    return _observed(f"{callee}({', '.join(given)})", setup, ["x"] if watched else [])


def _observed(expression, setup, also=()):
    """A callback tells what it was given by appending to `seen`."""
    if "seen." in expression or any("seen." in line for line in setup):
        setup = ["var seen = [];", *setup]
        # Callbacks that run in parallel come in any order.
        also = [*also, 'seen.map((v) => "" & v).sort("text")' if _may_be_parallel(expression) else "seen"]
    if not setup:
        return expression
    return " ".join([*setup, f"return [{', '.join([expression, *also])}];" if also else f"return {expression};"])


def _may_be_parallel(expression):
    return not expression.endswith("})")
