"""Finds English in the package that could reach a learner without passing through a catalogue.

Each piece of prose in the source is followed through variables, parameters and results to where it ends:

- In a hint, a refusal, a syntax error, a complaint about usage or a placeholder of a message, it is reported.
- In an error that CFML catches, it is taken for Lucee's, Java's or PostgreSQL's, unless it is written as we write.
- In one of Python's own exceptions, generated code, a pattern or a comparison, it is not for learners.
- Anywhere else it is reported.

A comment `# verbatim: WHY` above a statement lets its English stay. To list the rest:
`python tests/sentences.py [FOLDER...]`.
"""

import ast
import builtins
import json
import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "cfkernel"
_HELP = "\n".join(json.loads((PACKAGE / "messages/library_help.ms.json").read_bytes()))
OURS, THEIRS, PROGRAM = "ours", "theirs", "program"
ENDS = {
    **dict.fromkeys(["say", "say_in", "Words", "worded", "Refusal", "ParseError", "UsageError", "Caveat"], OURS),
    **dict.fromkeys(["print", "add_argument", "add_parser", "ArgumentParser", "ArgumentTypeError"], OURS),
    **dict.fromkeys(["CfmlError", "SqlError", "Failure"], THEIRS),
    # The reasons in an audit are the source of docs/atomic.md.
    **dict.fromkeys(["Audit", "UnpicklingError"], PROGRAM),
    **{name: PROGRAM for name in dir(builtins) if name.endswith("Error")},
    **dict.fromkeys(["Mismatch", "Overlooked"], PROGRAM),
    **dict.fromkeys(["compile", "match", "fullmatch", "search", "findall", "startswith", "endswith"], PROGRAM),
}
_SMALL_WORDS = re.compile(
    r"(?<![\w.$%#/<-])(the|an?|is|are|was|be|has|have|no|not|of|to|in|on|at|by|for|from|with|and|or|it|its|this|that"
    r"|than|must|can|cannot|needs?|does|only|too|your?)(?![\w=(-])",
    re.IGNORECASE,
)
# Lucee and Java seldom write a whole sentence with no [name] in it. PostgreSQL's details and hints are all such.
_OUR_STYLE = re.compile(r"[^\[]* [^\[]*[a-z_][.?]")
_TWO_WORDS = re.compile(r"[A-Za-z][,:]? +[\w`\"'(<\[{%-]|[\w`\"')>\]}] +[A-Za-z]")
# Enough for a hint or a refusal, where `cfexit method="loop"` is not.
_LOOSE_WORDS = re.compile(r"[a-z]{2} [a-z]{2,}(?![\w=:])|[A-Za-z] .*\.$")
# A date's mask, and the types of a Java method's parameters.
_NO_WORDS = re.compile(r"H:mm|h:mm|^[A-Z]\w+( (any|text|long|unit))+$")
_FIELD = "_"
_FUNCTION = ast.FunctionDef | ast.AsyncFunctionDef
# Further than this, names that only happen to be alike would lead anywhere.
_MOST_STEPS = 16
_FEW_STEPS = 3
_MARK = "# verbatim: "


def wording(node):
    """The text of a string, with a stand-in for each of its fields."""
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if isinstance(part, ast.Constant) else _FIELD for part in node.values)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""


def is_prose(text):
    """Words with a small English word among them, or that start as a sentence does. Lists of names have neither."""
    text = re.sub(r"<[a-z/][^<>]*=[^<>]*>", "", text)
    if _NO_WORDS.search(text) or not _TWO_WORDS.search(text):
        return False
    small = [word for word in _SMALL_WORDS.findall(text) if word == "A" or not word.isupper()]
    return bool(small or re.match(r"\W*[A-Z][a-z]+,? ([a-z]+\b(?![A-Z])|_)", text) or re.search(r" [a-z]+[.?!]$", text))


def is_python(text):
    """Whether it is Python, or a clause of it. Plain words, such as `x is missing`, are not taken for it."""
    if not re.search(r"\w\(|[\w}]\.\w|\{\d\}|[=\[]|\bNone\b|yield from|^(el)?if .*:", text):
        return False
    text = re.sub(r"\{\w*\}", _FIELD, text).strip()
    forms = ("{}", "{} _", "_ {}", "_ {} _", "if _: _\n{} _", "if _: _\n{}", "try: _\n{}", "{}\nfinally: _")
    for form in forms:
        try:
            ast.parse(form.format(text))
        except SyntaxError:
            continue
        return True
    return False


def _is_help(text):
    """Whether it is a part of the help on a built-in, whose English is the key of its translation."""
    return re.search(".*".join(map(re.escape, re.split(r"\{\w+\}|_", text))), _HELP) is not None


def _name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


class Scan:
    def __init__(self, sources):
        """`sources` has the text of each module, by its path in the package."""
        self.prose, self.literals = [], set()
        self.functions, self.calls, self.reads = defaultdict(list), defaultdict(list), defaultdict(list)
        for path, text in sources.items():
            module = ast.parse(text)
            module.path, module.lines, module.parent = path, text.split("\n"), None
            module.name = f"cfkernel.{path.removesuffix('.py').replace('/', '.')}"
            module.imports = set()
            self._index(module, module, module)

    def _index(self, node, module, scope):
        node.home, node.scope = module, scope
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            self.reads[_name(node)].append(node)
        elif isinstance(node, ast.Subscript) and _name(node.value) == "Literal":
            self.literals.update(map(wording, ast.walk(node.slice)))
        elif isinstance(node, ast.ImportFrom):
            module.imports |= {node.module, *(f"{node.module}.{each.name}" for each in node.names)}
        elif isinstance(node, ast.Call):
            self.calls[_name(node.func)].append(node)
        elif isinstance(node, _FUNCTION):
            self.functions[node.parent.name if node.name == "__init__" else node.name].append(node)
            scope = node if scope is module else scope
        elif (
            (text := wording(node))
            and not isinstance(node.parent, ast.Expr | ast.JoinedStr)
            and _TWO_WORDS.search(text)
        ):
            self.prose.append(node)
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr_context | ast.operator | ast.cmpop | ast.boolop | ast.unaryop):
                continue
            child.parent = node
            self._index(child, module, scope)

    def strays(self):
        return [node for node in self.prose if not self._may_stay(node) and not self._is_marked(node)]

    def _may_stay(self, node):
        text, path = wording(node), node.home.path
        if is_python(text) or text in self.literals:
            return True
        if not is_prose(text):
            return not _LOOSE_WORDS.search(text) or OURS not in self.ends(node, _FEW_STEPS)
        if path.startswith("library/") and _is_help(text):
            return OURS not in self.ends(node, _FEW_STEPS)
        ends = self.ends(node, _MOST_STEPS)
        if OURS in ends:
            return False
        if THEIRS in ends:
            return path.startswith("sql/") or not _OUR_STYLE.fullmatch(text)
        # All the other text of the compiler is pieces of Python.
        return bool(ends) or path.startswith("compiler/")

    def _is_marked(self, node):
        """At the end of its line, or above its statement or the class of which that is a line."""
        statement, lines = node, node.home.lines
        while not isinstance(statement, ast.stmt):
            statement = statement.parent
        marked = [statement, statement.parent] if isinstance(statement.parent, ast.ClassDef) else [statement]
        above = (lines[each.lineno - 2].lstrip() for each in marked)
        return any(line.startswith(_MARK) for line in above) or _MARK in lines[node.lineno - 1]

    def ends(self, start, steps):
        """The kinds of place that it reaches first."""
        seen, front = {start}, [start]
        for _ in range(steps):
            reached = {after for node in front for after in self._next(node)} - seen
            if ends := {each for each in reached if isinstance(each, str)}:
                return ends
            seen |= reached
            front = reached
        return set()

    def _next(self, node):
        parent = node.parent
        match parent:
            case ast.arguments():
                defaults = parent.defaults + parent.kw_defaults
                parameter = (parent.args + parent.kwonlyargs)[defaults.index(node) - len(defaults)]
                return self._reads(parameter.arg, parameter)
            case ast.Assert() | ast.Compare() | ast.MatchValue():
                return [PROGRAM] if wording(node) else []
            case ast.IfExp(test=test) if test is node:
                return []
            case ast.keyword():
                return self._passed(parent.parent, parent.arg) if isinstance(parent.parent, ast.Call) else []
            case ast.Call(args=args) if node in args:
                return self._passed(parent, args.index(node))
            case ast.Assign() | ast.AnnAssign() | ast.AugAssign() | ast.NamedExpr():
                return [use for each in getattr(parent, "targets", None) or [parent.target] for use in self._uses(each)]
            case ast.For() | ast.comprehension() if node is parent.iter:
                return self._uses(parent.target)
            case ast.Return():
                while not isinstance(parent, _FUNCTION):
                    parent = parent.parent
                is_method = isinstance(parent.parent, ast.ClassDef)
                return self.calls[parent.name] if is_method else self._visible(self.calls[parent.name], parent)
            case ast.Attribute(attr="split"):
                return [PROGRAM]
            case ast.Dict(keys=keys) if node in keys and wording(node):
                return [PROGRAM]
            case ast.Attribute(attr=attr) if not any(hasattr(kind, attr) for kind in (str, dict)):
                return []
            case ast.expr():
                return [parent]
        return []

    def _uses(self, target):
        if isinstance(target, ast.Attribute):
            return [OURS] if target.attr == "hint" else []
        names = [each.id for each in ast.walk(target) if isinstance(each, ast.Name)]
        return [use for name in names for use in self._reads(name, target)]

    def _reads(self, name, at):
        if at.scope is at.home:
            return self._visible(self.reads[name], at)
        return [use for use in self.reads[name] if use.scope is at.scope and isinstance(use, ast.Name)]

    def _visible(self, nodes, at):
        """Those in the same module, or else in modules that either one imports."""
        home = at.home
        near = [node for node in nodes if node.home is home]
        return near or [node for node in nodes if node.home.name in home.imports or home.name in node.home.imports]

    def _passed(self, call, place):
        name = _name(call.func)
        if place == "hint" and not call.home.path.startswith("sql/"):
            return [OURS]
        if _name(getattr(call.func, "value", None)) == "writer":
            return [PROGRAM]
        if name in ENDS:
            return [ENDS[name]]
        if (
            isinstance(call.func, ast.Attribute)
            and name in ("append", "extend")
            and isinstance(call.func.value, ast.Name)
        ):
            return self._uses(call.func.value)
        uses = []
        for function in self._visible(self.functions[name], call):
            taken = [each for each in function.args.posonlyargs + function.args.args if each.arg not in ("self", "cls")]
            if isinstance(place, int):
                parameter = taken[place] if place < len(taken) else function.args.vararg
            else:
                parameter = next((each for each in taken + function.args.kwonlyargs if each.arg == place), None)
            uses += self._reads(parameter.arg, parameter) if parameter else []
        return uses or [call]


@cache
def whole_package():
    paths = sorted(PACKAGE.rglob("*.py"))
    return Scan({path.relative_to(PACKAGE).as_posix(): path.read_text(encoding="utf-8") for path in paths})


def listed(nodes):
    return [f"{node.home.path}:{node.lineno}: {wording(node) or ast.unparse(node)!r}" for node in nodes]


if __name__ == "__main__":
    print(*(line for line in listed(whole_package().strays()) if line.startswith(tuple(sys.argv[1:]) or "")), sep="\n")
