"""Builds the course's notebooks from course/NN-slug.md. course/README.md describes the sources.

python course/build.py        every lesson
python course/build.py 05 06  those lessons
"""

import hashlib
import re
import shlex
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat

COURSE = Path(__file__).parent
NOTEBOOKS = COURSE.parent / "notebooks"
LANGUAGES = ("en", "ms")
TOUR = COURSE / "tour.md"
TOURS = {"en": "tour.ipynb", "ms": "tour-ms.ipynb"}
PINS = {"output", "error", "outcomes", "finding", "lucee"}
SETTINGS = {
    "cfml": PINS | {"locked"},
    "python": PINS,
    "puzzle": set(),
    "given": set(),
    "starter": {"why", "options"},
    "solution": set(),
    "right": set(),
    "wrong": {"why"},
    "check": set(),
}
EXERCISE_PARTS = ("starter", "solution", "right", "wrong", "check")
NAMED = (*EXERCISE_PARTS, "given")
KERNELS = {
    "en": {"name": "cfkernel", "display_name": "CFML (cfkernel)", "language": "cfml"},
    "ms": {"name": "cfkernel-ms", "display_name": "CFML (cfkernel, Bahasa Melayu)", "language": "cfml"},
    "python": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"},
}
CFML_INFO = {"name": "cfml", "codemirror_mode": "cfml", "file_extension": ".cfm", "mimetype": "text/x-cfml"}
MACHINE_WRITTEN = "*Terjemahan ini ditulis oleh mesin. Jika ada yang meragukan, rujuk edisi bahasa Inggeris.*"
TEACHERS_EDITION = {
    "en": "**Teacher's edition: the exercises hold their solutions.**",
    "ms": "**Edisi guru: latihan di sini mengandungi penyelesaiannya.**",
}
_PIECE = re.compile(
    r"^```(?P<info>[^\n]*)\n(?P<code>.*?)^```[ \t]*$"
    r"|^<!-- en -->\n(?P<en>(?:(?!^```|^<!-- en -->).)*?)^<!-- ms -->\n(?P<ms>.*?)(?=^```|^<!-- (?:en|ms) -->|\Z)",
    re.MULTILINE | re.DOTALL,
)


class SourceError(Exception):
    pass


@dataclass(frozen=True)
class Prose:
    texts: dict[str, str]


@dataclass(frozen=True)
class Code:
    """`where` is its file and line. `exercise` is the id of the exercise that it is part of."""

    kind: str
    text: str
    where: str
    exercise: str = ""
    settings: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Lesson:
    name: str
    pieces: list[Prose | Code]

    def code(self, *kinds: str) -> list[Code]:
        return [piece for piece in self.pieces if isinstance(piece, Code) and piece.kind in kinds]

    def part(self, kind: str, exercise: str) -> Code:
        found = [code for code in self.code(kind) if code.exercise == exercise]
        if len(found) != 1:
            raise SourceError(f"{self.name}.md: exercise {exercise} needs one {kind}, and has {len(found)}")
        return found[0]


def sources() -> list[Path]:
    return sorted(COURSE.glob("[0-9][0-9]-*.md"))


def read(path: Path) -> Lesson:
    text = path.read_text(encoding="utf-8")
    pieces: list[Prose | Code] = []
    at = 0
    while rest := text[at:].lstrip():
        at = len(text) - len(rest)
        line = text.count("\n", 0, at) + 1
        where = f"{path.name}:{line}"
        found = _PIECE.match(text, at)
        if found is None:
            raise SourceError(f"{where}: expected a closed fence, or <!-- en --> and then <!-- ms -->")
        if found["info"] is not None:
            pieces.append(_code(found["info"], found["code"].rstrip(), where))
        elif all(found[language].strip() for language in LANGUAGES):
            pieces.append(Prose({language: found[language].strip() for language in LANGUAGES}))
        else:
            raise SourceError(f"{where}: the English or the Malay is empty")
        at = found.end()
    lesson = Lesson(path.stem, pieces)
    for code in lesson.code(*EXERCISE_PARTS):
        for kind in ("starter", "solution", "check"):
            lesson.part(kind, code.exercise)
    return lesson


def _code(info: str, text: str, where: str) -> Code:
    kind, *words = shlex.split(info) or [""]
    if kind not in SETTINGS:
        raise SourceError(f"{where}: a fence is one of {', '.join(SETTINGS)}")
    exercise = words.pop(0) if kind in NAMED and words else ""
    if kind in NAMED and not re.fullmatch(r"[\w-]+", exercise):
        raise SourceError(f"{where}: {kind} needs the exercise's id")
    settings = dict(word.partition("=")[::2] for word in words)
    if unknown := settings.keys() - SETTINGS[kind]:
        raise SourceError(f"{where}: {kind} does not take {', '.join(sorted(unknown))}")
    if "why" in SETTINGS[kind] and "why" not in settings:
        raise SourceError(f"{where}: {kind} needs why=REASON")
    return Code(kind, text, where, exercise, settings)


def notebook(lesson: Lesson, language: str, *, solutions: bool) -> Any:
    cells = [
        _cell(lesson, piece, language, solutions)
        for piece in lesson.pieces
        if isinstance(piece, Prose) or piece.kind not in ("solution", "right", "wrong")
    ]
    seen: Counter[str] = Counter()
    for cell in cells:
        seen[cell.id] += 1
        if seen[cell.id] > 1:
            cell.id += f"-{seen[cell.id]}"
    notes = [TEACHERS_EDITION[language]] * solutions + [MACHINE_WRITTEN] * (language == "ms")
    title, _, rest = cells[0].source.partition("\n")
    cells[0].source = "\n\n".join([title, *notes, rest.strip()]).strip()
    if lesson.code("python"):
        metadata = {"kernelspec": KERNELS["python"], "language_info": {"name": "python"}}
    else:
        metadata = {"kernelspec": KERNELS[language], "language_info": CFML_INFO}
    return nbformat.v4.new_notebook(cells=cells, metadata=metadata)


def _cell(lesson: Lesson, piece: Prose | Code, language: str, solutions: bool) -> Any:
    if isinstance(piece, Prose):
        # The teacher's edition lies one folder deeper.
        text = piece.texts[language].replace("](../", "](../../") if solutions else piece.texts[language]
        return nbformat.v4.new_markdown_cell(text, id=_content_id(piece.texts["en"]))
    if piece.kind == "starter":
        name = f"answer-{piece.exercise}"
        answer = lesson.part("solution", piece.exercise) if solutions else piece
        set_up = re.findall(r"--with \S+", lesson.part("check", piece.exercise).text)[:1]
        line = " ".join(["%%cfexercise", piece.exercise, *set_up, piece.settings.get("options", "")]).rstrip()
        metadata = {"deletable": False, "nbgrader": _nbgrader(name, solution=True)}
        return nbformat.v4.new_code_cell(f"{line}\n{answer.text}", id=name, metadata=metadata)
    if piece.kind == "given":
        name = f"given-{piece.exercise}"
        metadata = {"deletable": False, "editable": False, "nbgrader": _nbgrader(name, locked=True)}
        return nbformat.v4.new_code_cell(f"%%cfgiven {piece.exercise}\n{piece.text}", id=name, metadata=metadata)
    if piece.kind == "check":
        name = f"check-{piece.exercise}"
        marking = _nbgrader(name, grade=True, locked=True, points=1)
        # It is folded to its first line, since the hint further down would give the answer away.
        metadata = {"deletable": False, "editable": False, "jupyter": {"source_hidden": True}, "nbgrader": marking}
        return nbformat.v4.new_code_cell(piece.text, id=name, metadata=metadata)
    tags = {"tags": ["raises-exception"]} if "error" in piece.settings else {}
    lock = {"deletable": False, "editable": False} if "locked" in piece.settings else {}
    return nbformat.v4.new_code_cell(piece.text, id=_content_id(piece.text), metadata=tags | lock)


def _content_id(text: str) -> str:
    """The same in every edition, and unchanged by edits to other cells."""
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _nbgrader(name: str, **settings: object) -> dict[str, object]:
    plain = {"grade": False, "solution": False, "locked": False, "task": False}
    return {"schema_version": 3, "grade_id": name} | plain | settings


def editions(lesson: Lesson) -> dict[Path, str]:
    """The text of each notebook that a lesson gives."""
    built = {}
    for folder, solutions in ((NOTEBOOKS, False), (NOTEBOOKS / "solutions", True)):
        for language in LANGUAGES:
            text = nbformat.writes(notebook(lesson, language, solutions=solutions))
            built[folder / language / f"{lesson.name}.ipynb"] = f"{text}\n"
    return built


def tours(tour: Lesson) -> dict[Path, str]:
    """The tour has no solutions, and stands above the editions' folders."""
    return {
        NOTEBOOKS / name: f"{nbformat.writes(notebook(tour, language, solutions=False))}\n"
        for language, name in TOURS.items()
    }


def main(prefixes: list[str]) -> None:
    for source in [*sources(), TOUR]:
        if source.name.startswith(tuple(prefixes) or ""):
            for path, text in (tours if source == TOUR else editions)(read(source)).items():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except SourceError as error:
        sys.exit(str(error))
