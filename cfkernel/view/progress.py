"""`%cfprogress` as a notebook output."""

from collections import Counter
from html import escape
from urllib.parse import quote

from cfkernel.messages import say
from cfkernel.progress.folder import Notebook, Progress
from cfkernel.progress.tasks import Task
from cfkernel.view.exercises import LOOKS
from cfkernel.view.static import paragraph, prose
from cfkernel.view.wording import one_line

_LONGEST_NAME = 80
_LOOKS = {"done": LOOKS["passed"], "failed": LOOKS["failed"], "open": ("○", "#8a97a8")}
_CELL = "display:table-cell;vertical-align:top;padding:4px 16px 4px 0;border-top:1px solid #8a97a866"


def progress_bundle(progress: Progress) -> dict[str, str]:
    alike = Counter(each.title for each in progress.notebooks)
    titles = {
        each.file: _name(each.title if alike[each.title] == 1 else f"{each.title} ({each.file})")
        for each in progress.notebooks
    }
    totals = _totals(progress)
    html, text = [paragraph(f"<strong>{escape(totals)}</strong>")], [totals]
    if upcoming := progress.next:
        notebook, task = upcoming
        where = f"{titles[notebook.file]} \N{EM DASH} {_label(notebook, task)}"
        # A lesson that has not been begun is read from its top.
        cell = task.cell if any(each.state != "open" for each in notebook.tasks) else ""
        html.append(paragraph(f"{escape(say('progress.next'))} {_link(notebook.file, where, cell)}"))
        text.append(f"{say('progress.next')} {where}")
    elif progress.notebooks and not progress.unreadable:
        html.append(paragraph(escape(say("progress.finished"))))
        text.append(say("progress.finished"))
    rows = "".join(_row(each, titles[each.file]) for each in progress.notebooks)
    html.append(f'<div role="table" style="display:table;margin:10px 0">{rows}</div>')
    text += [
        f"{titles[each.file]}: {', '.join(_signed(each, task) for task in each.tasks)}" for each in progress.notebooks
    ]
    for key, files in (("progress.unreadable", progress.unreadable), ("progress.others", progress.others)):
        if files:
            links = ", ".join(_link(file, _name(file)) for file in files)
            html.append(paragraph(f"{escape(say(key))} {links}", alarming=files is progress.unreadable))
            text.append(f"{say(key)} {', '.join(map(_name, files))}")
    html.append(paragraph(f"<em>{escape(say('progress.saved'))}</em>"))
    text.append(say("progress.saved"))
    return {
        "text/html": f'<div data-progress style="font-size:15px">{"".join(html)}</div>',
        "text/plain": "\n".join(text),
    }


def _totals(progress: Progress) -> str:
    said = []
    for kind in ("exercise", "puzzle"):
        if done := [task.state == "done" for each in progress.notebooks for task in each.tasks if task.kind == kind]:
            said.append(say(f"progress.total.{kind}", done=sum(done), count=len(done)))
    return " ".join(said) or say("progress.nothing")


def _name(text: str) -> str:
    """A file's name that is not UTF-8 has half characters, which cannot be sent."""
    return one_line(text.encode(errors="replace").decode(), _LONGEST_NAME)


def _label(notebook: Notebook, task: Task) -> str:
    name = _name(task.name)
    if task.kind == "puzzle":
        among_exercises = any(each.kind == "exercise" for each in notebook.tasks)
        name = say("progress.puzzle", name=name) if name and among_exercises else name or say("progress.puzzle.unnamed")
    return name if task.state in ("done", "open") else f"{name} ({say(f'progress.state.{task.state}')})"


def _signed(notebook: Notebook, task: Task) -> str:
    return f"{_LOOKS.get(task.state, LOOKS['undecided'])[0]} {_label(notebook, task)}"


def _link(file: str, text: str, cell: str = "", style: str = "") -> str:
    target = quote(file, errors="replace") + (f"#cell-id={quote(cell, safe='', errors='replace')}" if cell else "")
    return f'<a href="{target}" style="{style}">{prose(text)}</a>'


def _chip(notebook: Notebook, task: Task) -> str:
    colour = _LOOKS.get(task.state, LOOKS["undecided"])[1]
    fill = "" if task.state == "open" else f";background-color:{colour}33"
    style = f"display:inline-block;margin:2px 4px 2px 0;padding:0 9px;border:1px solid {colour};border-radius:12px"
    return _link(notebook.file, _signed(notebook, task), task.cell, f"{style};color:inherit{fill}")


def _row(notebook: Notebook, title: str) -> str:
    chips = " ".join(_chip(notebook, task) for task in notebook.tasks)
    return (
        f'<div role="row" style="display:table-row">'
        f'<div role="rowheader" style="{_CELL};padding-top:7px;width:32%">{_link(notebook.file, title)}</div>'
        f'<div role="cell" style="{_CELL}">{chips}</div></div>'
    )
