import pytest
from syntax.sketch import expression, program

from cfkernel.syntax import ParseError, nodes


@pytest.mark.parametrize(
    ("text", "grouped"),
    [
        ("-2 ^ 2", "((- 2) ^ 2)"),
        ("2 ^ 3 ^ 2", "((2 ^ 3) ^ 2)"),
        ("2 ^ -1", "(2 ^ (- 1))"),
        ("2 * 3 ^ 2", "(2 * (3 ^ 2))"),
        ("7 \\ 2 * 2", "((7 \\ 2) * 2)"),
        ("2 * 7 \\ 2", "((2 * 7) \\ 2)"),
        ("2 * 7 mod 4", "((2 * 7) % 4)"),
        ("2 + 9 % 7", "(2 + (9 % 7))"),
        ("10 - 2 - 3", "((10 - 2) - 3)"),
        ("1 & 2 + 3", "(1 & (2 + 3))"),
        ("a & b == c", "((a & b) == c)"),
        ("1 == 2 < 3", "((1 == 2) < 3)"),
        ("not 1 == 2", "(not (1 == 2))"),
        ("!a & b", "(not (a & b))"),
        ("!!a && !b", "((not (not a)) and (not b))"),
        ("a || b && c", "(a or (b and c))"),
        ("a imp b eqv c xor d or e", "(a imp (b eqv (c xor (d or e))))"),
        ("a imp b imp c", "((a imp b) imp c)"),
        ("a ?: 1 + 1", "(a ?: (1 + 1))"),
        ("a ? : b ?: c", "(a ?: (b ?: c))"),
        ("a || b ?: 3", "(a or b)"),
        ("a ? 1 : b ? 2 : 3", "Conditional(a 1 Conditional(b 2 3))"),
        ("a ? f() : g()", "Conditional(a f() g())"),
        ("a = b = 2", "(a = (b = 2))"),
        ("a &= b ? 1 : 2", "(a &= Conditional(b 1 2))"),
        ("a++ + --b", "(Increment(a 1 False) + Increment(b -1 True))"),
        ("-a++", "(- Increment(a 1 False))"),
        ("#a# + #b * 2# * 3", "(a + ((b * 2) * 3))"),
    ],
)
def test_precedence_is_lucees(text, grouped):
    assert expression(text) == grouped


SPELLINGS = {
    "==": "==, is, eq, equal",
    "!=": "!=, <>, neq, is not, is \n not, not equal",
    "===": "===",
    "!==": "!==",
    ">": ">, gt, greater than",
    ">=": ">=, gte, ge, greater than or equal to",
    "<": "<, lt, less than",
    "<=": "<=, lte, le, less than or equal to",
    "contains": "contains, ct",
    "does not contain": "does not contain, nct",
    "%": "%, mod",
    "^": "^, exp",
    "and": "&&, and",
    "or": "||, or",
}


@pytest.mark.parametrize(("operator", "typed"), [(o, t) for o, each in SPELLINGS.items() for t in each.split(", ")])
def test_every_spelling_of_an_operator(operator, typed):
    assert expression(f"a {typed} b") == expression(f"a {typed.upper()} b") == f"(a {operator} b)"


@pytest.mark.parametrize("sign", "+-*/%&")
def test_compound_assignment(sign):
    assert expression(f"a.b {sign}= 2") == f"(a.b {sign}= 2)"


@pytest.mark.parametrize(
    ("text", "lowered"),
    [
        ("[.5, 5., 1e3, 1E-2, 007, TRUE, false,]", "ArrayLiteral([0.5 5 1000 0.01 7 TRUE FALSE])"),
        ('"say ""hi"" ## \\n"', "'say \"hi\" # \\\\n'"),
        ("'it''s \"so\" // <!--- --->'", "'it\\'s \"so\" // <!--- --->'"),
        ('""', "''"),
        ('"#a#"', "a"),
        ('"#a##b#"', "Interpolation([a b])"),
        ('"###a###"', "Interpolation(['#' a '#'])"),
        ('"a#f("b#c#")#"', "Interpolation(['a' f(Interpolation(['b' c]))])"),
        ('"a#n#" = 1', "(Interpolation(['a' n]) = 1)"),
        ('"#n#" = 1', "(Interpolation([n]) = 1)"),
        ("#n# = 1", "(n = 1)"),
        ("a . b ?. c\n.1", "a.b?.c.1"),
        ("a[1](2).b", "Index(a 1)(2).b"),
        ("var a.b = 1", "(Var(a).b = 1)"),
        ("f(a = 1, b: 2, 'c d' = 3, 4 = 5)", "f(a=1 b=2 c d=3 4=5)"),
        ("f(a == 1, b += 2)", "f((a == 1) (b += 2))"),
        ("{}", "StructLiteral([] False)"),
        ("[]", "ArrayLiteral([])"),
        ("[:]", "StructLiteral([] True)"),
        ("[ = ]", "StructLiteral([] True)"),
        ("[a: 1, 'b' = 2,]", "StructLiteral([bare a:1 'b':2] True)"),
        ("{a.b = 1, 2: 3, c}", "StructLiteral([bare a.b:1 2:3 bare c:c] False)"),
        ('{"#k#": 1, "#j#" = 2, #i#: 3}', "StructLiteral([Interpolation([k]):1 Interpolation([j]):2 bare i:3] False)"),
        ("1 /* a */ + <!--- b <!--- c ---> ---> 2 // d", "(1 + 2)"),
        ("i <cfg.max", "(i < cfg.max)"),
        ("x => x", "Function(None [Parameter(x)] [Return(x)] arrow=True)"),
        ("() => { f() }", "Function(None [] [f()] arrow=True)"),
        ("() => () => 1", "Function(None [] [Return(Function(None [] [Return(1)] arrow=True))] arrow=True)"),
        (
            "(required any a, b = ')') /* c */ => a",
            "Function(None [Parameter(a required=True) Parameter(b default=')')] [Return(a)] arrow=True)",
        ),
        ("function(a,) localMode=true {}(1)", "Function(None [Parameter(a)] [] attributes=[localmode=TRUE])(1)"),
    ],
)
def test_lowering(text, lowered):
    assert expression(text) == lowered


KEYWORDS = (
    "if else for while do switch case default try catch finally break continue rethrow function var final new in"
    " and or eq is mod contains thread lock param http log throw abort exit component import static required"
)


@pytest.mark.parametrize("word", KEYWORDS.split())
def test_keywords_are_names_and_keys(word):
    statements = program(f"{word} = {{ {word}: {word} }}; {word}.{word} += f({word} = {word} + 1);").body
    found = [node.name for statement in statements for node in nodes.walk(statement) if hasattr(node, "name")]
    assert found.count(word) == 7


@pytest.mark.parametrize("text", ["", "1;", "a b", "if (a) b", "1 = 2"])
def test_only_one_expression_is_an_expression(text):
    with pytest.raises(ParseError):
        expression(text)
