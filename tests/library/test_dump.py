import pytest

from cfkernel.session import Session


def run(source):
    result = Session().run(source)
    assert result.error is None
    return result


def plain(source):
    return run(f'writeDump({source}, format="text");').output.removeprefix("<pre>").removesuffix("</pre>")


def test_nested_values_are_nested_tables():
    assert run('<cfdump var="#[list: [1]]#" label="Mine">').output == (
        '<table class="cf-dump cf-dump-struct"><caption>Mine (Struct)</caption><tr><th>LIST</th><td>'
        '<table class="cf-dump cf-dump-array"><caption>Array</caption><tr><th>1</th><td>'
        '<table class="cf-dump cf-dump-simple"><tr><th>number</th><td>1</td></tr></table>'
        "</td></tr></table></td></tr></table>"
    )


def test_text_is_indented():
    assert plain("var=[a: [true, nullValue(), createDate(2024, 1, 2).year()], b: {}, f: (x) => x]").splitlines() == [
        "Struct",
        "  A: Array",
        "    1: true",
        "    2: null",
        "    3: 2024",
        "  B: Struct (empty)",
        "  F: lambda (lambda(x))",
    ]


@pytest.mark.parametrize("options", ["", ', format="text"', ", expand=false"])
def test_markup_stays_text(options):
    output = run(
        f's = {{"<b>": "<b>"}}; s["<b>s"] = {{}}; s["<b>s"].me = s["<b>s"]; dump(var=s, label="<b>"{options});'
    ).output
    assert "<b>" not in output
    assert output.count("&lt;b&gt;") >= 5


def test_a_cycle_is_a_reference():
    output = run('s = {list: []}; s.list.append(s); s.list.append(s.list); dump(var=s, format="text");').output
    assert "1: reference (the struct at the top)" in output
    assert "2: reference (the array at [LIST])" in output


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("top=1", "Struct\n  A: 1\n  B: Array (1 not shown)"),
        ("keys=1", "Struct (1 not shown)\n  A: 1"),
        ('hide="b"', "Struct (1 not shown)\n  A: 1"),
        ('show="a"', "Struct (1 not shown)\n  A: 1"),
    ],
)
def test_what_is_left_out_is_counted(options, expected):
    assert plain(f"var=[a: 1, b: [2]], {options}") == expected


@pytest.mark.parametrize("grow", ["loop times=5000 { a = [a]; }", "loop times=25 { a = [a, a]; }", "a.resize(1e5);"])
def test_a_huge_value_is_cut_short(grow):
    output = run(f"a = []; {grow} writeDump(a);").output
    assert "not shown" in output
    assert output.count("<th>") <= 20_000


def test_a_collapsed_dump_can_be_opened():
    assert run('<cfdump var="1" label="One" expand="false">').output.startswith("<details><summary>One</summary><table")


def test_abort_ends_the_page_after_the_dump():
    assert run('<cfdump var="#1#" format="text" abort="true">never').output == "<pre>1</pre>"


def test_a_disabled_dump_shows_nothing():
    assert run('<cfdump var="1" enabled="false">after').output == "after"


def test_the_console_is_the_log():
    result = run('writeDump(var=[1], output="console");')
    assert (result.output, list(result.logs)) == ("", ["Array\n  1: 1"])


@pytest.mark.parametrize(("attribute", "named"), [('eval="x"', "eval"), ('var="1" output="dump.txt"', "dump.txt")])
def test_what_we_lack_is_refused_by_name(attribute, named):
    error = Session().run(f"<cfdump {attribute}>").error
    assert error.type == "unsupported"
    assert named in error.message


def test_a_query_is_a_grid():
    assert run('dump(var=queryNew("a,<b>,c", "", [[1, "<", 0], [2, "", 0]]), top=1, hide="c");').output == (
        '<table class="cf-dump cf-dump-struct"><caption>Query</caption><tr><th></th><th>a</th><th>&lt;b&gt;</th></tr>'
        '<tr><th>1</th><td>1</td><td>&lt;</td></tr><tr><td colspan="3">1 not shown</td></tr></table>'
    )


def test_binary_is_hexadecimal():
    assert plain('var="aé".getBytes()') == "binary (61 C3 A9)"


@pytest.mark.parametrize("option", ['format="simple"', 'format="classic"', 'output=""', "contextLevel=1"])
def test_lucees_other_options_give_the_usual_table(option):
    assert run(f"dump(var=[1], {option});").output == run("dump([1]);").output


@pytest.mark.parametrize("output", ["false", "debug"])
def test_some_outputs_show_nothing(output):
    assert run(f'dump(var=1, output="{output}");').output == ""
