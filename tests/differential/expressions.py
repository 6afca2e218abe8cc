"""Operators, their precedence, comparisons and casts."""

from differential.pools import TYPES

ARITHMETIC = ("+", "-", "*", "/", "+", "-", "*", "\\", "%", "mod", "^")
COMPARISONS = (
    *("==", "!=", "<", "<=", ">", ">=", "===", "!==", "<>", "eq", "neq", "lt", "lte", "gt", "gte", "is", "is not"),
    *("contains", "does not contain", "greater than", "less than or equal to"),
)
LOGIC = ("&&", "||", "and", "or", "xor", "eqv", "imp")
ASSIGNMENTS = ("+=", "-=", "*=", "/=", "%=", "&=")
CASTS = (
    '"" & {}',
    "{} + 0",
    "-{}",
    "+{}",
    "!{}",
    "not {}",
    "{} ? 1 : 2",
    '"<#{}#>"',
    "{} ?: 0",
    "{} * 1",
    "[7, 8, 9][{}]",
)
DECLARED = ("string", "numeric", "boolean", "date", "array", "struct", "any")


def _value(random, type_name):
    luck = random.random()
    kind, type_name = ("edge", type_name) if luck < 0.15 else ("usual", "any" if luck < 0.22 else type_name)
    return random.choice(TYPES[kind][type_name])


def _anything(random):
    return random.choice(TYPES[random.choice(("usual", "edge"))][random.choice(("any", *DECLARED[:4]))])


def _chain(random, operators, operand):
    """Operands and operators with no brackets, so that precedence decides."""
    parts = [operand()]
    for _ in range(random.choice((1, 1, 1, 2, 2, 3))):
        parts += [random.choice(operators), operand()]
    return " ".join(parts)


def _number(random, depth=1):
    def operand():
        return f"({_number(random, depth - 1)})" if depth and random.random() < 0.15 else _value(random, "numeric")

    return _chain(random, ARITHMETIC, operand)


def _comparison(random):
    if random.random() < 0.4:
        sides = _anything(random), _anything(random)
    else:
        type_name = random.choice(DECLARED[:4])
        sides = _value(random, type_name), _value(random, type_name)
    return f"{sides[0]} {random.choice(COMPARISONS)} {sides[1]}"


def _logic(random):
    def operand():
        prefix = random.choice(("", "", "", "!", "not "))
        return prefix + (_comparison(random) if random.random() < 0.25 else _value(random, "boolean"))

    return _chain(random, LOGIC, operand)


def _mixed(random):
    operators = (*ARITHMETIC, "&", "&", "&", *COMPARISONS[:6], *LOGIC[:4])
    return _chain(
        random, operators, lambda: _value(random, random.choice(("numeric", "numeric", "numeric", "boolean")))
    )


def _on_variables(random):
    """Lucee compiles an operator on literals otherwise than on values whose type it does not know."""
    operator = random.choice((*ARITHMETIC, "&", *COMPARISONS, *LOGIC))
    type_name = "numeric" if operator in ARITHMETIC else random.choice(("any", *DECLARED[:4]))
    return f"var a = {_value(random, type_name)}; var b = {_value(random, type_name)}; return a {operator} b;"


def _assignment(random):
    start = f"var a = {_value(random, 'numeric')};"
    if random.random() < 0.3:
        return f"{start} var b = {random.choice(('a++', 'a--', '++a', '--a'))}; return [a, b];"
    return f"{start} a {random.choice(ASSIGNMENTS)} {_value(random, 'numeric')}; return a;"


def _cast(random):
    if random.random() < 0.25:
        return f"var f = function({random.choice(DECLARED)} a) {{ return a; }}; return f({_anything(random)});"
    return f"var a = {_anything(random)}; return {random.choice(CASTS).format('a')};"


# Their names start with a colon, which no function's does.
KINDS = {
    ":arithmetic": _number,
    ":comparison": _comparison,
    ":logic": _logic,
    ":precedence": _mixed,
    ":variables": _on_variables,
    ":assignment": _assignment,
    ":cast": _cast,
}
