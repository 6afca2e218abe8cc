"""Work that is done both here and in a browser. Each task takes and gives JSON, and imports nothing of pytest."""

import json
import math

from hosts import FakeHost
from recorded import results

from cfkernel.analysis.exercises import Rules, check
from cfkernel.analysis.exercises.cases import Case, cases
from cfkernel.analysis.search import Budget, explore
from cfkernel.session import Mock, Options, Session


class Host(FakeHost):
    passes_between_looks = 500


def _error(error):
    return error and [error.type, error.message]


def _session(set_up):
    session = Session(host=Host())
    for name, text in set_up.get("components", {}).items():
        session.components.define(name, text)
    for mock in set_up.get("mocks", ()):
        session.mocks.define(Mock(**mock))
    return session


def recorded_case(case):
    """Each result that its seeds give."""
    found = [[output, _error(error)] for output, error in results(case, new_host=Host)]
    return [each for index, each in enumerate(found) if each not in found[:index]]


def run(text, set_up, **options):
    done = _session(set_up).run(text, Options(**options))
    return {"output": " ".join(done.shown_output.split()), "error": _error(done.error), "schedule": done.schedule}


def search(text, set_up, states, **options):
    found = explore(_session(set_up).scenario(text, Options(**options)), Budget(math.inf, states))
    return found.as_json() | {"error": _error(found.error)}


def verdict(rules, answer, mocks, components, given, sql):
    mocks = [Mock(**mock) for mock in mocks]
    drawn = cases(Case.example(Rules.parse(rules), mocks, components, given, sql), answer, Host())
    found = check(rules, answer, mocks=mocks, components=components, given=given, sql=sql, host=Host())
    return {
        "inputs": [dict(case.changes) for case in drawn],
        "verdict": [found.reason, found.message, found.findings],
        "trail": found.witness and list(found.witness.trail),
    }


def answer(request):
    task, arguments = json.loads(request)
    return json.dumps(globals()[task](**arguments))
