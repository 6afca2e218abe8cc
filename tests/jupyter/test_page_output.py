"""Page output as safe HTML and as plain text."""

import random
from html.parser import HTMLParser

import pytest

from cfkernel.view import output


def shown(written):
    """The HTML that a cell shows, without its style sheet and its box."""
    html = output.bundle(written, written).get("text/html", "")
    return html.partition("<div")[2].partition(">")[2].removesuffix("</div>")


@pytest.mark.parametrize(
    ("written", "html", "text"),
    [
        ("1 < 2 & 3 > 2", "1 &lt; 2 &amp; 3 &gt; 2", "1 < 2 & 3 > 2"),
        ("if a<b then", "if a&lt;b then", "if a<b then"),
        ("List<String> x", "List&lt;String&gt; x", "List<String> x"),
        ('<cfthread name="t">', '&lt;cfthread name="t"&gt;', '<cfthread name="t">'),
        ("a &amp; &lt;b&gt;", "a &amp; &lt;b&gt;", "a & <b>"),
        ("one\ntwo\r\n  three", "one\ntwo\n  three", "one\ntwo\n  three"),
        ("\n\n   \n    one\n\n\n  \n    two\n\n", "one\n\ntwo", "one\n\ntwo"),
        ("one<br>\n  two<BR/>", "one<br>two<br>", "one\ntwo"),
        ("<b>one</b>\n<i>two</i>", "<b>one</b>\n<i>two</i>", "one\ntwo"),
        ("\n<p>one</p>\n\n<p>two</p>\n", "<p>one</p><p>two</p>", "one\ntwo"),
        ("<pre>  a\n\n\n  b</pre>", "<pre>  a\n\n\n  b</pre>", "  a\n\n\n  b"),
        ("<ul>\n <li>a\n <li>b\n</ul>", "<ul><li>a</li><li>b</li></ul>", "a\nb"),
        ("<table><tr><td>a<td>b</table>", "<table><tbody><tr><td>a</td><td>b</td></tr></tbody></table>", "a\tb"),
        ("<!DOCTYPE html><html><body>hi<!-- <b> --></body></html>", "hi", "hi"),
        ("a <!-- b", "a &lt;!-- b", "a <!-- b"),
        ("</div></div>x<b>y", "x<b>y</b>", "xy"),
        ('<b title="a > b">x</b>', '<b title="a &gt; b">x</b>', "x"),
        ("half \ud83d pair", "half ? pair", "half ? pair"),
    ],
)
def test_output_reads_as_it_was_meant(written, html, text):
    assert shown(written) == html
    assert output.plain_text(written) == text


def test_blank_output_is_no_output():
    assert output.bundle(" \n\t\n", " \n\t\n") == {}


def test_what_would_load_or_run_is_shown_as_text():
    written = '<script>go()</script><img src="https://x.example/a.png"><style>p{}</style><iframe src="/">'
    assert "<" not in shown(written)
    assert output.plain_text(written) == written


def test_colours_links_and_embedded_images_are_kept():
    html = shown(
        '<a href="https://x.example/" style="color:red;position:fixed">a</a><img src="data:image/gif;base64,R0lG">'
    )
    assert html == (
        '<a href="https://x.example/" style="color: red" rel="noopener noreferrer">a</a>'
        '<img src="data:image/gif;base64,R0lG">'
    )


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes = set(), set()
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(attrs)


def test_no_jumble_of_markup_loads_or_runs_anything():
    pieces = [
        *("<", ">", "'", '"', " ", "\n", "/", "<!--", "-->", "<b", "<a", "<img", "<table", "<pre>", "</pre>", "<svg>"),
        *("<script>", "</script>", "<meta", " src='data:image/x'", ' src="//x.example"', " onclick=go()", "<td>"),
        *(" href=javascript:go()", " href=data:text/html,x", ' style="background:url(//x.example)"', " title="),
    ]
    chance = random.Random(1)
    seen = set()
    for _ in range(3_000):
        markup = Markup(shown("".join(chance.choices(pieces, k=12))))
        seen |= markup.tags
        for name, value in markup.attributes:
            assert name in ("title", "rel") or (name, value) == ("style", "") or value.startswith("data:image/")
    assert {"a", "b", "img"} <= seen <= {"a", "b", "img", "pre", "table", "tbody", "tr", "td"}


def test_endless_output_is_cut_and_says_so():
    written = "x" * (output.MOST_CHARACTERS + 5)
    shown = output.bundle(written, written)
    assert shown["text/plain"].count("x") == output.MOST_CHARACTERS
    assert all("it has 300,005 characters" in form for form in shown.values())


def test_remarks_stay_text():
    assert "&lt;b&gt;one\ntwo" in output.remarks(["<b>one", "two"])["text/html"]


@pytest.mark.parametrize("flood", ["writeOutput('more<br>');", "writeLog('more');"])
def test_a_flood_leaves_the_error_of_a_limit_in_sight(notebook, flood):
    cell = notebook.run(f"loop times=40000 {{ {flood} }} repeatString('x', 1e9);")
    assert "50,000,000 characters" in cell.report
    assert 5 < cell.text.count("more") < 50
