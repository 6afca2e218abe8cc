"""A class's marks as CSV, in which no learner's text can become a formula."""

import csv
import io
import re

from cfkernel.grading.marking import Marks
from cfkernel.view.wording import one_line

# Where a list's separator is the semicolon, a spreadsheet starts a new cell after each one.
_CELL_START = re.compile(r"""(^|;)(?=[\s"]*[-=+@\uff0d\uff1d\uff0b\uff20])""")


def _text(cell: str) -> str:
    return _CELL_START.sub(r"\1'", one_line(cell))


def marks_csv(marks: Marks) -> bytes:
    """The byte order mark is what makes Excel read it as UTF-8."""
    table = io.StringIO()
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC)
    columns = [f"{id} {column}" for id in marks.exercises for column in ("status", "reason", "message")]
    writer.writerow(["submission", "passed", "undecided", "exercises", *columns, "edition"])
    for name, row in marks.rows.items():
        counts = [sum(mark.status == status for mark in row) for status in ("passed", "undecided")]
        said = ((mark.status, mark.reason, " ".join([*mark.remarks, mark.message])) for mark in row)
        editions = dict.fromkeys(str(mark.edition) for mark in row if mark.edition is not None)
        cells = [_text(cell) for each in said for cell in each]
        writer.writerow([_text(name), *counts, len(row), *cells, " ".join(editions)])
    return table.getvalue().encode("utf-8-sig")
