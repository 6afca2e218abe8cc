"""Small programs that several test files run."""


def counter(threads=2, times=10, locked=False):
    step = 'lock name="n" timeout=10 { request.n++; }' if locked else "request.n++;"
    return f"""request.n = 0;
for (t = 1; t <= {threads}; t++) thread name="w#t#" {{
    for (k = 1; k <= {times}; k++) {{ {step} }}
}}
threadJoin();
writeOutput(request.n);"""
