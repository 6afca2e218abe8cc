"""The pages whose results were recorded from real Lucee, and how to run one."""

import re
import tomllib
from pathlib import Path

from cfkernel.session import Options, Session
from cfkernel.session.notebook import compile_source
from cfkernel.syntax import clean
from cfkernel.syntax.source import Source

CASES = {
    name: case
    for path in sorted(Path(__file__).with_name("cases").glob("*.toml"))
    for name, case in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


def session_for(case, host=None):
    session = Session(host=host)
    for file, text in case.get("files", {}).items():
        session.components.put(file, text)
    if "sql" in case:
        session.run_sql(case["sql"])
    return session


def options_for(case, **more):
    requests = case.get("requests")
    return Options(**{"pages": tuple(requests)} if isinstance(requests, list) else {"requests": requests}, **more)


def results(case, java=21, new_host=lambda: None):
    page = case["page"]
    seeds = range(20) if "requests" in case or re.search(r"(?i)thread|runAsync|, ?true", page) else [0]
    source = Source("cell", clean(page))
    compiled = compile_source(source, "tags")
    for seed in seeds:
        session = session_for(case, new_host())
        # Tracing must not change a result, so half of the runs go without.
        run = session.finish(
            session.begin(source, compiled, options_for(case, seed=seed, java=java), None, seed % 2 == 0)
        )
        errors = [each.error.type if each.error else "" for each in run.requests]
        assert (errors if any(errors) else None) == case.get("request_errors"), run.error and run.error.message
        yield " ".join(run.output.split()), run.error
