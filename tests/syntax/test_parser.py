import logging

import lark
import pytest
from syntax.sketch import error, program, tree

from cfkernel.syntax import clean, grammar, nodes


def test_the_only_conflicts_are_the_dangling_clauses(caplog):
    """Lark shifts without a word. That is right when a clause could belong to an inner or an outer statement."""
    with caplog.at_level(logging.DEBUG, lark.logger.name):
        grammar.build(debug=True)
    conflicts = [record.args[0] for record in caplog.records if "Shift/Reduce" in record.msg]
    assert sorted(conflicts) == ["CATCH", "_ELSE", "_FINALLY"]


def test_clean():
    assert clean("\ufeffa\r\nb\rc\n") == "a\nb\nc\n"


@pytest.mark.parametrize(
    ("text", "style", "lowered"),
    [
        ("<!--- a ---> b()", None, "b()"),
        (" <!--- a // b --->\n<cfset c()>", None, r"Text(' ') Text('\n') c()"),
        ("// a\n/* b */ <cfset c()>", None, "c()"),
        ("<p>a</p>", None, "Text('<p>a</p>')"),
        ("<!-- a -->", None, "Text('<!-- a -->')"),
        ("a();", "tags", "Text('a();')"),
        ("```\na```", "script", r"Text('\na')"),
        ("<script>\na();\n</script>", None, r"Text('<script>\na();\n</script>')"),
        ("<cfoutput>\na();\n</cfoutput>", None, r"Forced('\na();\n')"),
    ],
)
def test_style(text, style, lowered):
    assert tree(text, style) == lowered


def test_positions():
    text = "<cfoutput>\n  #a.b(1)#<cfscript>\n  c\n    + d[2];</cfscript></cfoutput>"
    places = [(type(node).__name__, node.at.line, node.at.column) for node in nodes.walk(program(text))]
    assert places == [
        *[("Program", 1, 1), ("Text", 1, 11), ("Constant", 1, 11)],
        *[("Text", 2, 4), ("Call", 2, 6), ("Member", 2, 6), ("Name", 2, 4), ("Argument", 2, 8), ("Constant", 2, 8)],
        *[("Evaluate", 3, 3), ("Binary", 4, 5), ("Name", 3, 3), ("Index", 4, 8), ("Name", 4, 7), ("Constant", 4, 9)],
    ]


NESTINGS = [
    ("(", "a", ")"),
    ("[", "a", "]"),
    ("f(", "a", ")"),
    ('"b#', "a", '#"'),
    ("if (a) {", "b()", "}"),
    ("while (a) ", "b()", ""),
    ("!", "a", ""),
    ("a = ", "b", ""),
    ("a ? b : ", "c", ""),
    ("", "a", ".b()"),
    ("<cfif a>", "b", "</cfif>"),
    ("<cfoutput>", "a", "</cfoutput>"),
    ("<cfthread>", "a", "</cfthread>"),
]


@pytest.mark.parametrize(("before", "inside", "after"), NESTINGS)
def test_nesting_has_a_limit(before, inside, after):
    assert program(before * 45 + inside + after * 45).body
    assert "more than 100 levels deep" in error(before * 1500 + inside + after * 1500).message


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("a" + " & a" * 1500, nodes.Binary),
        ("if (a) {} else " * 1500 + "{}", nodes.If),
        ("<cfif a>" + "<cfelseif a>" * 1499 + "</cfif>", nodes.If),
        ("<cfparam name=a>" * 1500, nodes.Tag),
    ],
    ids=["operators", "else if", "cfelseif", "optional end tags"],
)
def test_long_chains_are_not_nesting(text, kind):
    assert sum(isinstance(node, kind) for node in nodes.walk(program(text))) == 1500
