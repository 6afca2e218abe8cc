"""Runs far larger than a lesson's, which the player must still show."""

from view import runs

HUGE_VALUES = """text = repeatString("ab ", 1000000);
for (i = 1; i <= 5000; i++) { table["k#i#"] = {id: i, tags: [i]}; variables["v#i#"] = i; }
for (t = 1; t <= 2; t++) {
    thread name="t#t#" table="#table#" {
        thread.text = text;
        for (var i = 1; i <= 1000; i++) {
            thread["k#i#"] = attributes.table["k#i#"];
            request["#thread.name##i#"] = variables["v#i#"];
            if (i % 2) structDelete(request, "#thread.name##i#");
        }
        writeOutput(text);
    }
}
threadJoin();"""

LONG_SOURCE = "// A line that does nothing.\n" * 4991 + runs.counter(20)


def crowd(threads):
    return runs.CROWD.replace("200", str(threads))


def repeated(trace, times):
    """A longer trace than the recorder keeps: its middle events, over and over."""
    events = trace["events"]
    accesses = [index for index, event in enumerate(events) if event["kind"] == "write" and event["by"] != "0"]
    start, end = accesses[0], accesses[-1]
    middle = [event for event in events[start:end] if event["kind"] in ("read", "write")]
    longer = events[:end] + middle * (times - 1) + events[end:]
    return trace | {"events": [event | {"n": n} for n, event in enumerate(longer)]}
