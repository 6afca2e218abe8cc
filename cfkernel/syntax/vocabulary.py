"""Lucee's operators, and the shapes of its tags. Whether cfkernel can run a tag is decided later."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEEDS_END_TAG = _names(
    "case catch component defaultcase finally function if interface lock login loop mail mailpart output"
    " savecontent silent static stopwatch switch timer transaction try while xml"
)
HAS_NO_END_TAG = _names(
    "abort admin application argument associate break collection continue cookie dbinfo directory else elseif"
    " error exit feed flush forward ftp httpparam imap import include index insert invokeargument ldap log loginuser"
    " logout mailparam object objectcache pop procparam procresult property queryparam rethrow retry return"
    " pdfparam schedule search set sleep throw update wddx zipparam"
)
_MAY_HAVE_END_TAG = _names(
    "cache content document documentitem documentsection dump execute file header htmlbody htmlhead http image"
    " invoke location module param pdf processingdirective query setting storedproc thread timeout trace zip"
)
KNOWN_TAGS = NEEDS_END_TAG | HAS_NO_END_TAG | _MAY_HAVE_END_TAG | {"script"}

DECLARING_TAGS = _names("component interface property")
TAKES_EXPRESSION = _names("set if elseif return while break continue")
EVALUATES_HASHES = _names("output query mail")

# In script these take one value with no name, which stands for this attribute.
SHORT_TAGS = {
    "abort": "showerror",
    "exit": "method",
    "forward": "template",
    "import": "path",
    "include": "template",
    "pageencoding": "charset",
    "sleep": "time",
    "throw": "message",
}
STANDS_ALONE = _names("abort exit flush retry throw")

_OWN_SYNTAX = _names(
    "argument case catch defaultcase else elseif finally function if return script set switch try while"
)
SCRIPT_TAGS = KNOWN_TAGS - _OWN_SYNTAX

WORD_OPERATORS = {
    **dict.fromkeys(["is", "eq", "equal"], ("COMPARE", "==")),
    **dict.fromkeys(["is not", "neq", "not equal"], ("COMPARE", "!=")),
    **dict.fromkeys(["gt", "greater than"], ("COMPARE", ">")),
    **dict.fromkeys(["gte", "ge", "greater than or equal to"], ("COMPARE", ">=")),
    **dict.fromkeys(["lt", "less than"], ("COMPARE", "<")),
    **dict.fromkeys(["lte", "le", "less than or equal to"], ("COMPARE", "<=")),
    **dict.fromkeys(["contains", "ct"], ("COMPARE", "contains")),
    **dict.fromkeys(["does not contain", "nct"], ("COMPARE", "does not contain")),
    **{word: (word.upper(), word) for word in ["and", "or", "xor", "eqv", "imp"]},
    "mod": ("MOD", "%"),
    "exp": ("POWER", "^"),
    "in": ("_IN", "in"),
}
SIGN_OPERATORS = {
    **{sign: ("COMPARE", sign) for sign in ["===", "!==", "==", "!=", "<=", ">=", "<", ">"]},
    **{f"{sign}=": ("COMPOUND", sign) for sign in "+-*/%&"},
    **{sign: ("TIMES", sign) for sign in "*/\\"},
    **{sign: ("SIGN", sign) for sign in "+-"},
    **{sign: ("STEP", sign) for sign in ["++", "--"]},
    **{sign: (sign, sign) for sign in [",", ";", ":", "?", "=>"]},
    "<>": ("COMPARE", "!="),
    "&&": ("AND", "and"),
    "||": ("OR", "or"),
    "!": ("NOT", "not"),
    "&": ("JOIN", "&"),
    "%": ("MOD", "%"),
    "^": ("POWER", "^"),
    "=": ("EQUALS", "="),
}
