"""Small programs that several test files run."""


def counter(threads=2, times=10, locked=False):
    step = 'lock name="n" timeout=10 { request.n++; }' if locked else "request.n++;"
    return f"""request.n = 0;
for (t = 1; t <= {threads}; t++) thread name="w#t#" {{
    for (k = 1; k <= {times}; k++) {{ {step} }}
}}
threadJoin();
writeOutput(request.n);"""


def philosophers(count=5, ordered=False, between=""):
    forks = "first = min(left, right); second = max(left, right);" if ordered else "first = left; second = right;"
    return f"""for (i = 1; i <= {count}; i++) thread name="p#i#" left=i right=i % {count} + 1 {{
    {forks}
    lock name="fork#first#" timeout=5 {{{between}
        lock name="fork#second#" timeout=5 {{ thread.ate = true; }}
    }}
}}
threadJoin();
fed = 0;
for (name in cfthread) if (cfthread[name].status == "COMPLETED") fed++;
writeOutput(fed);"""


def peterson(swapped=False):
    writes = ["request.wants[me] = true;", "request.turn = other;"]
    return f"""request.wants = [false, false]; request.turn = 1; request.n = 0;
for (t in [1, 2]) thread name="t#t#" me=t other=3 - t {{
    {" ".join(reversed(writes) if swapped else writes)}
    while (request.wants[other] && request.turn == other) {{}}
    request.n++;
    request.wants[me] = false;
}}
threadJoin();
writeOutput(request.n);"""
