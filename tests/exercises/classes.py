"""A teacher's notebook, and answers to it."""

import csv
import io
import json
from pathlib import Path

from cfkernel.cli import main

# Notebooks of the course as commit f04f2d3 has them.
EDITION_1 = Path(__file__).parent / "edition1"
TODAY = Path(__file__).parents[2] / "notebooks"
MOCK = "%%cfmock https://stock.example/ --latency 200\n7"
TICKETS = (
    '%cfcheck tickets --then "writeOutput(request.sold);" --output 3 --concurrent 3\n'
    '    --hint "Lock the update." --hint-ms "Kunci kemas kini itu."'
)
STOCK = "%cfcheck stock --output 14 --within 250"
TILL = (
    '%cfcheck till --requests 2 --given "application.till = new Till();"\n'
    '    --page "writeOutput(application.till.bill(url.request * 10) & \' \');" --output "10 20"'
)
TEACHER = [MOCK, TICKETS, STOCK, "%%cfc Base\ncomponent { }", TILL]
LOCKED = 'lock name="sold" timeout=5 { request.sold++; }'


def tickets(update=LOCKED):
    return (
        "%%cfexercise tickets\nrequest.sold = 0;\n"
        f'for (name in ["a", "b", "c"]) {{\n    thread name=name {{\n'
        f"        sleep(100);\n        {update}\n    }}\n}}\n"
        "threadJoin();"
    )


def stock(between=""):
    fetch = 'thread name="{}" {{ cfhttp(url="https://stock.example/", result="local.r"); thread.n = r.fileContent; }}'
    return f"%%cfexercise stock\n{fetch.format('a')}{between}\n{fetch.format('b')}\nthreadJoin(); echo(a.n + b.n);"


def till(declare="var"):
    return (
        "%%cfexercise till\n%%cfc Till\n"
        f'component extends="Base" {{ function bill(price) {{ {declare} total = price; return total; }} }}'
    )


def save(path, cells):
    code = [
        {"cell_type": "code", "source": cell.splitlines(True), "metadata": {}, "outputs": [], "execution_count": None}
        for cell in cells
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"cells": code, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}), encoding="utf-8")
    return path


def edited(source, path, answers=(), more=(), run=False):
    """Saves a copy of a real notebook, with these cells replaced by id, and `more` code cells at its end."""
    notebook = json.loads(source.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = dict(answers).get(cell.get("id"), cell["source"])
        if run and cell["cell_type"] == "code":
            cell["execution_count"] = 1
    notebook["cells"] += [{"cell_type": "code", "source": text} for text in more]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")
    return path


def cell_of(path, id):
    return next("".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"] if cell["id"] == id)


def read(content):
    return {row["submission"]: row for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))}


def grade(teacher, root, *options):
    """Marks `root/in`, and gives the CSV's rows. None if marking stopped."""
    status = main(["grade", str(teacher), str(root / "in"), "--out", str(root), "--jobs", "1", *map(str, options)])
    table = root / f"{teacher.stem}-marks.csv"
    assert (status, table.exists()) in ((0, True), (2, False))
    return read(table.read_bytes()) if status == 0 else None
