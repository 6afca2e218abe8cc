"""Code as it comes from a blog, a slide or a chat either runs, or is refused with its cause and its place."""

import pytest
from syntax.sketch import error, program

from cfkernel.session import Session

# A ‸ marks where the error must point. Then come a part of its message and a part of its hint.
PASTED = [
    # Characters
    ("a = ‸\u201cb\u201d;", "curly quote", "straight"),
    ("<cfthread name=‸\u2018a\u2019/>", "curly quote", "straight"),
    ("a = ‸\xabb\xbb;", "for a quote", "straight"),
    ('f(‸"a\u201d);\nf("b");', "This string runs to", "curly quote does not end it"),
    ('f(‸"a\u201d);\nf(" b");', "not closed on its line", "curly quote does not end it"),
    ("a‸\xa0= 1;", "non-breaking space", "ordinary space"),
    ("<cfthread‸\xa0name='a'/>", "non-breaking space", "ordinary space"),
    ("<cfscript‸\xa0></cfscript>", "non-breaking space", "ordinary space"),
    ("a‸\u3000= 1;", "ideographic space", "ordinary space"),
    ("a‸\u200b = 1;", "U+200B zero width space", "Delete"),
    ("<cfoutput>#a‸\u200b#</cfoutput>", "zero width space", "Delete"),
    ("<‸\u200bcfset a = 1>", "zero width space", "Delete"),
    ("<b>\n<cf‸\u200bset a = 1>", "zero width space", "Delete"),
    ("// a‸\u2028b = 1;", "line separator", "Delete"),
    ("a = 2 ‸\u2013 1;", "en dash", "plain -"),
    ("<b><!‸\u2014 <cfset a = 1> \u2014>", "em dash", "--- into one dash"),
    ("function f() {\n ‸\u2026\n}", "ellipsis", "remove the dots"),
    ("thread name='a' { ‸... }", "ellipsis", "remove the dots"),
    ("f‸\uff081\uff09", "fullwidth left parenthesis", "plain ("),
    ("<b>‸\uff1ccfset a = 1\uff1e", "fullwidth less-than", "plain <"),
    ("a = b ‸\u2264 1", "less-than or equal", "plain <="),
    ("de‸\ufb01ne = 1", "ligature", "plain fi"),
    ("caf‸é = 1;", "A name cannot have é", "brackets"),
    ('f("#caf‸é#");', "A name cannot have é", "brackets"),
    # Entities
    ("‸&lt;cfset a = 1&gt;", "&lt; is an HTML entity", "Write <"),
    ("<cfset a = 1>\n‸&lt;cfset b = 1&gt;", "&lt; is an HTML entity", "Write <"),
    ("b = a‸&gt;1;", "&gt; is an HTML entity", "Write >"),
    ("<cfset a = 1‸&gt;", "&gt; is an HTML entity", "Write >"),
    ("<cfif a ‸&amp;&amp; b></cfif>", "&amp; is an HTML entity", "Write &"),
    ("a = b ‸&amp;\n c;", "&amp; is an HTML entity", "Write &"),
    ("a = ‸&#39;b&#39;;", "&#39; is an HTML entity", "Write '"),
    ("a = ‸&ldquo;b&rdquo;;", "&ldquo; is an HTML entity", 'Write "'),
    ("<cfthread name=‸&quot;a&quot;/>", "&quot; is an HTML entity", 'Write "'),
    # Listings
    ("‸1 a = 1;\n2 b = 2;", "line numbers", "Remove"),
    ("‸12. a = 1;\n13. b = 2;", "line numbers", "Remove"),
    ("‸01 | <cfset a = 1>\n02 | <cfset b = 1>", "line numbers", "Remove"),
    ("‸1\n2\n<cfset a = 1>\n<cfset b = 1>", "line numbers", "Remove"),
    ("‸1\n<cfset a = 1>\n2\n<cfset b = 1>", "line numbers", "Remove"),
    ("‸> a = 1;\n> b = 2;", '">" came along', "each line"),
    ("‸In [1]: a = 1", '"In [1]:" came along', "each line"),
    ("cfml\n‸Copy code\na = 1;", '"Copy code" came along', "Remove"),
    ("!‸pip install cfkernel", "command for a terminal", "terminal"),
    # Fences
    ("\n‸```cfml\na = 1;\n```", "Markdown fence", "Remove"),
    ("‸```\n<cfset a = 1>\n```", "Markdown fence", "Remove"),
    ("// a\n‸```js\na = 1;\n```", "Markdown fence", "Remove"),
    ("‸``` a = 1; ```", "Markdown fence", "Remove"),
    ("Here is the code:\n‸```cfml\na = 1;\n```", "Markdown fence", "Remove"),
    ("a = 1;\n‸```cfml\nb = 1;\n```", "Markdown fence", "Remove"),
    ("a = 1;\n```\n‸b = 1;\n```", "between ``` marks", "Remove"),
    ("a = 1;\n‸```\n", "Markdown fence", "Remove"),
    ("<cfset a = 1>\n‸```", "Markdown fence", "Remove"),
    # Magics
    ("// a\n‸%%cfml --seed 1\nb = 2;", "%%cfml is a magic", "first line"),
    ("a = 1\n‸%cfreset", "%cfreset is a magic", "first line"),
    ("<cfset a = 1>\n‸%%cfexplore\n<cfset b = 1>", "%%cfexplore is a magic", "first line"),
    # Pages and habits
    ("<script>a();</script>\n‸writeOutput(1); // b", "looks like script", "<cfscript>"),
    ("‸< cfset a = 1>", "has a space in it", "<cfset"),
    ("Hello‸, world! <cfset a = 1>", "Expected", "does not start with a tag"),
    ("‸# a note\nb = 1;", "This # starts an expression", "comment starts with //"),
    ('<cfoutput><p style="color:‸#fff">#a#</p></cfoutput>', "This # starts an expression", "##fff"),
    ('f(‸"a);\nf("<br>");\nf("<br>");', "not closed on its line", "closing"),
    ('f(‸"a);\nf("#b#");', "not closed on its line", "closing"),
    ("‸<!--- a \u2014>\n<cfset b = 1>", "never closed", "three plain hyphens"),
    ("‸<cfscript>a(); // b </cfscript>", "never closed", "inside a // comment"),
]


@pytest.mark.parametrize(("marked", "message", "hint"), PASTED)
def test_the_cause_is_named_and_pointed_at(marked, message, hint):
    found = error(marked.replace("‸", ""))
    lines = marked.partition("‸")[0].split("\n")
    assert message in found.message
    assert hint in found.hint
    assert (found.position.line, found.position.column) == (len(lines), len(lines[-1]) + 1)


@pytest.mark.parametrize(
    ("page", "message"),
    [("&lt;cfset a = 1&gt;", "entity"), ("%%cfml\n<cfset a = 1>", "magic"), ("```cfm\n<cfset a = 1>\n```", "fence")],
)
def test_a_file_that_is_plainly_no_page_is_refused(page, message):
    assert message in error(page, "tags").message


ODD_TEXT = "\u201ca\u2019\xa0\u200b\u2013\u2026\uff08&lt;cfset\n1 b\n2 c\n```cfml\n%%cfml\n<!\u2014 😀 日本語"


@pytest.mark.parametrize("page", ['writeOutput("{}");', "<cfset a = '{}'><cfoutput>#a#</cfoutput>"])
def test_a_string_keeps_every_character(page):
    assert Session().run(page.format(ODD_TEXT)).output == ODD_TEXT


@pytest.mark.parametrize(
    "page",
    [
        "<!DOCTYPE html><style>\na { color: #fff; }\n</style><script>\nlet a = 1;\nf('#b');\n</script>",
        "<pre>\n&lt;cfset a = 1&gt;\n%%cfml\n```cfml\n</pre>",
        "<p>Use &lt;cfthread&gt; \u2013 it\u2019s \u201cfast\u201d\u2026\xa0\u200b</p>\n1. a\n2. b",
    ],
)
def test_a_page_keeps_its_text(page):
    assert Session().run(page).output == page


@pytest.mark.parametrize("code", ["a = 7\n% cfb", "a = 7\n%b", "a = b &lt;", "1\n2\na = 1;", "a = 1\n- 2;"])
def test_code_that_only_looks_pasted_parses(code):
    assert program(code).body
