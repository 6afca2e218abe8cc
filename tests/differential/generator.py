"""The cases of a seed. A case is one line of CFML: an expression, or a function's body, which ends with `;`."""

import re
from random import Random
from typing import NamedTuple

from differential import calls, expressions

# Each kind of expression gets as many cases as this many functions.
EXPRESSION_WEIGHT = 10


class Case(NamedTuple):
    topic: str
    source: str


def body(source):
    return source if source.endswith(";") else f"return {source};"


def generate(count, seed, only=""):
    """Distinct cases, spread evenly. Each topic has its own stream, so a new function changes few other cases."""
    topics = [*calls.functions(), *list(expressions.KINDS) * EXPRESSION_WEIGHT]
    topics = [topic for topic in topics if re.search(only, topic, re.IGNORECASE)]
    Random(seed).shuffle(topics)
    cases, turn = {}, 0
    # A function with no arguments has few cases, so `count` may be out of reach.
    while len(cases) < count and turn < count * 10 and topics:
        rounds, place = divmod(turn, len(topics))
        topic, turn = topics[place], turn + 1
        if topic in expressions.KINDS:
            source = expressions.KINDS[topic](Random(f"{seed} {topic} {rounds} {topics[:place].count(topic)}"))
        else:
            source = calls.call(Random(f"{seed} {topic} {rounds}"), topic)
        cases.setdefault(source, Case(topic, source))
    return list(cases.values())
