import pytest
from syntax.sketch import error

# A ‸ marks where the error must point. Then come a part of its message and a part of its hint.
MISTAKES = [
    ("a = 1 ‸b = 2;", 'A semicolon or an operator is missing before "b".', "semicolon"),
    ("thread action='join'\n‸f();", 'The tag before "f" is not ended.', "even at the end of a line"),
    ("thread action='join'\n‸request.a = 1;", "cannot be the name of an attribute", "semicolon"),
    ("while (a) { ‸continue\nb() }", "unless a semicolon follows", "Write continue;"),
    ("f(1‸;", 'Expected an operator, a comma or ), but found ";", inside the ( on line 1.', "Add the missing )"),
    ("a = {\n b: 1\n ‸c: 2 }", 'Expected an operator, a comma or }, but found "c", inside the { on line 1.', "comma"),
    ("a = 1 + ‸;", 'Expected a value, but found ";".', "Put a value"),
    ("a = [f(1‸];", "Found ], but the ( on line 1 is still open.", "Close it with )"),
    ("a(); ‸}", "This } has nothing to close.", "Remove it"),
    ("f(1, ‸)", "Expected a value", "Remove the comma"),
    ("a.‸;", "Expected a name after the dot", "remove the dot"),
    ("if (a) {}; ‸else {}", "This else does not follow an if.", "no ;"),
    ("‸catch (e) {}", "This catch does not follow a try.", "braces"),
    ("try {} ‸a();", "Expected catch or finally", "A try needs"),
    ("switch (a) { ‸b(); }", "Expected case, default or }", "after case"),
    ("switch (a) { default: ‸default: }", "already has a default", "Remove"),
    ("if ‸a {}", "if needs parentheses", "if (...)"),
    ("if (a && b ‸= 1) {}", 'found "="', "write =="),
    ("‸f() = 1;", "Only a variable can be assigned to.", "=="),
    ("for (‸1 in a) {}", "A variable must stand before in.", "item in"),
    ("f(1, ‸a = 2)", "mixes named and unnamed", "Name every"),
    ("a = ‸[b: 1, 2]", "Only some items", "key"),
    ("a = {‸1}", "has no key", "array"),
    ("a = 'b' & c ‸?: 1", "left side of ?:", "parentheses"),
    ("a = 1 == ‸!b", "Expected a value", "negation"),
    ("f(() => { a‸: 1 })", 'found ":"', "put it in parentheses"),
    ("a = 1\nct ‸= 2", "Expected a value", "ct is read as an operator"),
    ("a = 2 *‸* 3", "Expected a value", "Write ^"),
    ("‸let a = 1;", "CFML has no let.", "var"),
    ("log ‸'a';", "missing before a string", "log(...)"),
    ("cfthread ‸name='a' {}", "missing before", "without its cf"),
    ("‸loop condition='a' {}", "loop cannot have a condition", "while"),
    ("a = ‸1e999", "too large", "1.8e308"),
    ("thread name='a' ‸NAME='b' {}", "NAME is given twice", "Remove one"),
    # Strings and hashes
    ('a = ‸"b;\nc = "d";', 'This string runs to the " at line 2, column 5', "Add its closing"),
    ("a = ‸'it's';", "This string runs to", "write ''"),
    ('a = ‸"say \\"hi\\"";', "This string runs to", "backslash"),
    ('<cfparam name=‸"a default="b">', "This string runs to", "closing"),
    ('f("Order ‸#1");', "This # starts an expression that no # ends.", "Write ##"),
    ('f("‸#1 of #2");', 'This # starts an expression, which breaks off at "of".', "Write ##"),
    ('f("a ‸#");\nf("b");', 'which breaks off at "b" on line 2.', "Write ##"),
    ("<cfoutput>color: ‸#fff;</cfoutput>", 'breaks off at ";"', "a colour as ##fff"),
    ('<cfoutput><a href="‸#">a</a></cfoutput>', "This # starts an expression", "Write ##"),
    ("<cfoutput>‸#a</cfoutput>", 'breaks off at "</cfoutput>"', "each side"),
    ("<cfoutput>‸#a > 1#</cfoutput>", "a > comes before its closing #", "GT"),
    # Tags
    ("‸<cfset a = 1\n<cfset b = 2>", "This <cfset tag lacks its > before <cfset>.", "Add the >"),
    ("‸<cfthread name='a'\n</cfthread>", "lacks its > before </cfthread>", "Add the >"),
    ("<cfif a>‸</cfif\nb", "The tag </cfif lacks its >.", "</cfif>"),
    ("<cfif (a ‸> 1)></cfif>", "the ( on line 1 is still open", "GT"),
    ("<cfset a = 1‸;>", "inside the <cfset tag on line 1", "no semicolon"),
    ("<cfif a>\n<cfloop>\n‸</cfif>", "Found </cfif>, but the <cfloop> on line 2 is still open.", "Add </cfloop>"),
    ("<cfloop>‸</cflop>", "<cfloop> on line 1 is still open", "Did you mean </cfloop>?"),
    ("<cfthread/>‸</cfthread>", "</cfthread> has no open <cfthread> to close.", "already closed"),
    ("<cfset a = 1>‸</cfset>", "<cfset> has no end tag.", "Remove"),
    ("<cfif a><cfelse ‸if b></cfif>", "cannot have the attribute if", "<cfelseif"),
    ("<cfif a><cfelse>‸<cfelse></cfif>", "cannot follow the <cfelse>", "comes last"),
    ("‸<cfif></cfif>", "needs a condition", "GT"),
    ("‸<cfcatch></cfcatch>", "must stand directly inside <cftry>", "tags around it"),
    ("‸<cftry></cftry>", "has no <cfcatch>", "Add one"),
    ("‸<cffunction></cffunction>", "needs the attribute name", "name="),
    ("<cfloop condition='a' ‸index='i'></cfloop>", "cannot have the attribute index", "condition and label"),
    ("<cfloop\ncondition='a LT‸'></cfloop>", "found the end of the condition", "Put a value"),
    ("<cfloop condition='a ‸label=b'></cfloop>", 'Expected an operator, but found "label".', "operator"),
    ("<cflock name='a'‸, timeout=1/>", "Expected an attribute or >", "not commas"),
    ("<cflock name=‸a#b#/>", "does not start with a quote", "in quotes"),
    # One style inside the other
    ("a = 1\n‸<cfset b = 2>", "Found the tag <cfset> in script.", "<cfscript>"),
    ("a = 1;\n‸<b>c</b>", "Found the tag <b> in script.", "start with a tag"),
    ("Total ‸now: <cfoutput>#a#</cfoutput>", "missing before", "does not start with a tag"),
    ("<cfscript>\n‸<cfset a = 1></cfscript>", "inside the <cfscript> on line 1", "</cfscript> first"),
    ("<cfscript>if (a) ‸{</cfscript>", "This { is never closed.", "}"),
    ("<cfset a = 1>\n‸writeOutput(a)", "looks like script", "<cfscript>"),
    ("<cfthread>\n  ‸thread.a = 1;\n</cfthread>", "looks like script", "<cfscript>"),
    # Not supported
    ("a = [‸...b];", "Spread", "append"),
    ("f(a‸...)", "Spread", "argumentCollection"),
]

UNFINISHED = [
    ("if (a) ‸{\n b();", "This { is never closed.", "End it with }"),
    ("while (a) ‸{\n  if (b) {\n    c();\n}", "This { is never closed.", "the { on line 2"),
    ("f‸(1,\n", "This ( is never closed.", ")"),
    ("a = ‸[", "This [ is never closed.", "]"),
    ('a = ‸"b', "This string is never closed.", '"'),
    ('a = ‸"b\u201d;', "This string is never closed.", "curly"),
    ("a = 1 +‸", "Expected a value, but found the end of the code.", "value"),
    ("if (a)‸", "Expected a statement", "block"),
    ("try {}‸", "Expected catch or finally", "catch"),
    ("a.‸", "Expected a name after the dot", "name"),
    ("a; ‸/* b", "This comment is never closed.", "*/"),
    ("<b>‸<!--- a <!--- b ---> -->", "This comment is never closed.", "three dashes"),
    ("‸<cfthread name='a'", "This <cfthread tag is never closed.", ">"),
    ("<cfoutput>‸<cfif a><cfhttp>", "This <cfif> is never closed.", "</cfif>"),
    ("<cfoutput>‸#a", "no # ends", "##"),
    ("‸<cfscript>a();", "This <cfscript> is never closed.", "</cfscript>"),
    ("a; ‸```b", "This ``` is never closed.", "```"),
]


@pytest.mark.parametrize(("marked", "message", "hint"), MISTAKES + UNFINISHED)
def test_an_error_names_its_cause_and_points_at_it(marked, message, hint):
    found = error(marked.replace("‸", ""))
    lines = marked.partition("‸")[0].split("\n")
    assert message in found.message
    assert hint in found.hint
    assert (found.position.line, found.position.column) == (len(lines), len(lines[-1]) + 1)
    assert found.incomplete is ((marked, message, hint) in UNFINISHED)
