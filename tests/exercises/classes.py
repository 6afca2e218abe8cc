"""A teacher's notebook, and answers to it."""

import json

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
