"""A lesson that discusses what `--fix` offers gets those fixes, proven."""

import pytest

from cfkernel.analysis.fixes import repair
from cfkernel.analysis.search import explore

from .lessons import Reader, lesson

OFFERED = {
    "07-deadlock": ["Take the locks in one order", "Use one lock in place of several"],
    "10-parallel": ["Put the use of total under a lock"],
    "11-requests": ["Declare greeting with var; put the use of variables.visitors under a lock"],
    "12-producer-consumer": ["Put the use of orders under a lock"],
}


@pytest.mark.parametrize("name", OFFERED)
def test_the_fixes_are_those_that_the_prose_discusses(name):
    reader, fixes = Reader(), []
    for code in lesson(name).code("cfml", "given"):
        cell = reader.read(code)
        if cell and "--fix" in code.text.partition("\n")[0]:
            fixes += repair(explore(reader.session.scenario(cell.body, cell.options))).fixes
        elif cell and cell.changes_state:
            reader.session.run(cell.body, cell.options, traced=False)
    assert [fix.title for fix in fixes if fix.proven] == OFFERED[name]
