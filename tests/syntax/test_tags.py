import pytest
from syntax.sketch import tree


@pytest.mark.parametrize(
    ("tags", "script"),
    [
        ("<CFSET a = 4 / 2 />", "a = 4 / 2;"),
        ("<cfset a = <!--- b ---> (c) => c LT 1>", "a = (c) => c < 1;"),
        ("<cfif a><cfset b()><cfelseif(c)><cfelse><cfset d()></cFiF >", "if (a) b(); else if (c) {} else d();"),
        ("<cfwhile a><cfbreak><cfcontinue/></cfwhile>", "while (a) { break; continue; }"),
        ('<cfwhile condition="#a#" label="b"><cfbreak b></cfwhile>', "b: while (a) break b;"),
        ('<cfloop condition="#f("a")# > 1 and b eq ""c"""></cfloop>', "while (f('a') > 1 && b == 'c') {}"),
        ("<cfloop condition=true label=a><cfbreak 'a'></cfloop>", "a: while (true) break a;"),
        (
            "<cftry><cffinally><cfset c()></cffinally><cfset a()>"
            '<cfcatch type="B" name="e"><cfrethrow></cfcatch></cftry>',
            "try { a() } catch (B e) { rethrow; } finally { c() }",
        ),
        (
            '<cffunction name="f" returnType="any">\n <cfargument name="a" type="numeric" required="yes">\n'
            ' <cfargument name="b" default="#a#"><cfreturn b><cfreturn/></cffunction>',
            "any function f(required numeric a, b = a) { return b; return; }",
        ),
        ('<cflock name="a#b#" timeout=#1 > 0#><cfset c()></cflock>', 'lock name="a#b#" timeout=1 > 0 { c() }'),
        ('<cflock name="a"/>', "lock name='a' {}"),
        ("<cfscript>a('</cfscript>') // </cfscript>\nb()</CFSCRIPT><cfscript/>", "a('</cfscript>'); b()"),
    ],
)
def test_tags_and_script_lower_to_the_same_nodes(tags, script):
    assert tree(tags, "tags") == tree(script, "script")


@pytest.mark.parametrize(
    ("text", "lowered"),
    [
        (" \n\ta ## #b# <b>1 < 2</b> <cf> ``` --->", r"Text(' \n\ta ## #b# <b>1 < 2</b> <cf> ``` --->')"),
        ("a<!--- <cfif <!--- b ---> --->c<!-- d -->", "Text('a') Text('c<!-- d -->')"),
        ("<cfif a GT 1>=b</cfif>", "If((a > 1) [Text('=b')])"),
        ("<cfoutput>## #a##b#</cfoutput>#", "Forced('# ') Forced(a) Forced(b) Text('#')"),
        ("<cfoutput/>#a#", "Text('#a#')"),
        ("<cfoutput><cfoutput></cfoutput>#a#</cfoutput>", "Forced(a)"),
        ("<cfoutput><cfthread>#a#</cfthread></cfoutput>", "Tag(thread [] [Forced(a)])"),
        ("<cfsavecontent>#a#</cfsavecontent>", "Tag(savecontent [] [Text('#a#')])"),
        ("<cfoutput><cfscript>```#a#```</cfscript></cfoutput>", "Forced(a)"),
        ("<cfoutput query=q>#a#</cfoutput>", "Tag(output [query='q'] [Forced(a)])"),
        ("<cffunction name=f>#a#</cffunction>", "Function(f [] [Text('#a#')])"),
        (
            "<cffunction name=f output='Yes'>#a#</cffunction>#",
            "Function(f [] [Text(a)] attributes=[output='Yes']) Text('#')",
        ),
        ("<cfoutput><cffunction name=f>#a#</cffunction></cfoutput>", "Function(f [] [Text(a)])"),
        (
            "<cffunction name=f>[ <cfargument name=a> ]</cffunction>",
            "Function(f [Parameter(a)] [Text('[ ') Text(' ]')])",
        ),
        (
            "<cfswitch expression=#a#> b <cfdefaultcase/><cfcase value='c; d;' delimiters=';|'>e</cfcase></cfswitch>",
            "Switch(a [Case(['c' ' d' ''] [Text('e')]) Case(None [])] breakable=False)",
        ),
        ("<cftry>a<cfcatch/>b</cftry>", "Try([Text('a') Text('b')] [Catch(any None [])] None)"),
        (
            "<cfhttp url=http://a.test/b?c=1 timeout = 5 <!--- d ---> throwOnError x-y='e'f=\"\"/>",
            "Tag(http [url='http://a.test/b?c=1' timeout='5' throwOnError=TRUE x-y='e' f=''] None)",
        ),
        ("<cfnew a=1>b</cfnew><cf_mine>", "Tag(new [a='1'] [Text('b')]) Tag(_mine [] None)"),
    ],
)
def test_lowering(text, lowered):
    assert tree(text, "tags") == lowered


@pytest.mark.parametrize(
    ("text", "lowered"),
    [
        ("<cfhttp>a<cfhttp>b</cfhttp>", "Tag(http [] None) Text('a') Tag(http [] [Text('b')])"),
        ("<cfthread><cfhttp>a</cfthread>", "Tag(thread [] [Tag(http [] None) Text('a')])"),
        ("<cfif a><cfhttp>b<cfelse>c</cfif>", "If(a [Tag(http [] None) Text('b')] otherwise=[Text('c')])"),
        (
            "<cfthread action=join>a<cfthread>b</cfthread>",
            "Tag(thread [action='join'] None) Text('a') Tag(thread [] [Text('b')])",
        ),
        # A trap that Lucee really has: the inner tag takes the end tag, and the outer one is left with no body.
        (
            "<cfthread>a<cfthread action=sleep>b</cfthread>",
            "Tag(thread [] None) Text('a') Tag(thread [action='sleep'] [Text('b')])",
        ),
    ],
)
def test_optional_end_tags(text, lowered):
    assert tree(text) == lowered
