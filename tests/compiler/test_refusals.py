"""What Lucee compiles, we compile. What we then cannot run stops the run by name, but only if it is reached."""

import pytest

from cfkernel.session import Session

# Code, and words of its refusal.
LACKING = [
    ("admin action='getCompilerSettings' returnVariable='x';", "cfadmin"),
    ("```<cfformClassic name='a'><cfinputClassic name='b'></cfformClassic>```", "cfformclassic"),
    ("zip action='zip' file='a' { zipparam source='b'; }", "cfzip"),
    ("cf_box(title='a') { echo(1); }", "cf_box"),
    ("createObject('java', 'a.B', ['x.jar']);", "createObject()"),
    ("createObject(type: 'java', class: 'a.B', bundleName: 'b', bundleVersion: '1');", "createObject()"),
    ("javaCast('int', 1, {});", "`javaSettings`"),
    ("content type='text/plain' deleteFile=true;", "cfcontent with `deleteFile`"),
    ("setting show=false;", "cfsetting with `show`"),
    ("cflog(attributeCollection={text: 'a', 'charset': 'utf-8'});", "cflog with `charset`"),
    ("cfthread(action='join')\necho(1);", "statement after cfthread"),
    ("cfheader(name='a', value='b')\necho(1);", "statement after cfheader"),
    ("while (true) { break }", "for break unless a semicolon"),
    ("switch (1) { case 1: break\n case 2: }", "for break unless a semicolon"),
    ("abort\necho(1);", "for abort unless a semicolon"),
    ("try { throw 'a'; } catch (e) {rethrow}", "for rethrow unless a semicolon"),
    ("[1].each((n) => { break; });", "`break` is not inside a loop"),
    ("echo(5++);", "++ needs a variable"),
    ("f = () => 1; a = 'b'; f(c = 1, '#a#' = 1);", "computed argument name"),
    ("s = {list[1]: 2};", "A key like this"),
    ("```<cfswitch expression=1><cfcase value=1 delimiters='#a#'/></cfswitch>```", "delimiters of a cfcase"),
    ("```<cfloop>a</cfloop>```", "what to loop over"),
    ("function f(); f();", "f has no body"),
    ("int function f() type='java' { return 1; } f();", 'type="java"'),
    ("new component synchronized=true {};", "`synchronized`"),
    ("new component javaSettings='{}' {};", "`javasettings`"),
    ("new component { final this.a = 1; };", "final is not supported"),
    ("c = new component accessors=true { property name='a' validate='email'; }; c.setA(1);", "`validate`"),
    ("c = new component persistent=true { property name='a' fieldtype='one-to-many'; }; c.addA(1);", "addA()"),
    ("new Main$Part();", "sub-component"),
]
MISTAKES = [
    ("<cfbreak>", "not inside a loop"),
    ("<cfscript>while (true) { break away; }</cfscript>", "labelled away"),
    ("<cfscript>transaction { len(); }</cfscript>", "Too few arguments"),
    ("<cftransaction><cfnothing></cftransaction>", "undefined tag"),
    ("<cfquery nmae='q'></cfquery>", "[nmae] is not allowed"),
    ("<cfoutput colour='red'>a</cfoutput>", "[colour] is not allowed"),
    ("<cflog attributeCollection='#{}#' colour='red'>", "[colour] is not allowed"),
    ("<cftry><cffinally a=1></cffinally></cftry>", "attribute a"),
    ("<cfloop from=1 to=2 index='i' item='j'></cfloop>", "both `index` and `item`"),
    ("<cfloop to=2 index='i'></cfloop>", "what to loop over"),
    ("<cffunction name='f' modifier='odd'></cffunction>", 'modifier cannot be "odd"'),
    ("<cffunction name='f'><cfargument name='a' passby='odd'></cffunction>", 'passby cannot be "odd"'),
    ("<cfscript>function f() output='maybe' {}</cfscript>", 'output cannot be "maybe"'),
    ("<cfscript>function f() localMode='odd' {}</cfscript>", 'localmode cannot be "odd"'),
    ("<cfscript>function f() access='odd' {}</cfscript>", 'access cannot be "odd"'),
    ("<cfscript>function f() returnType='#a#' {}</cfscript>", "returntype cannot be computed"),
]


@pytest.mark.parametrize(("code", "words"), LACKING)
def test_what_we_lack_is_refused_only_when_it_runs(code, words):
    unreached = Session().run(f"if (false) {{\n{code}\n}}\necho('ok');")
    assert (unreached.output, unreached.error) == ("ok", None)
    error = Session().run(f"try {{\n{code}\n}} catch (any e) {{}}").error
    assert (error.type, error.position.line) == ("unsupported", 2)
    assert words in error.message


@pytest.mark.parametrize(("code", "words"), MISTAKES)
def test_a_mistake_that_lucee_does_not_compile_stops_the_whole_page(code, words):
    run = Session().run(f"<b>first</b><cfif false>{code}</cfif>")
    assert (run.output, run.error.type) == ("", "template")
    assert words in run.error.message
