"""Rewrites lucee_signatures.json from real Lucee's `getFunctionData`: `python tests/library/record_signatures.py`.

An argument's names are joined by commas, its own name first. `member` is the receiver's type, the member's name, the
receiver's place among the arguments, and whether the member gives the receiver back.
"""

import json
from pathlib import Path

from cfkernel.lucee.engine import Lucee, Site

PAGE = """<cfscript>
all = {};
for (name in getFunctionList()) all[name] = getFunctionData(name);
writeOutput(serializeJSON(all));
</cfscript>"""
TYPES = {"number": "numeric", "object": "any", "datetime": "date"}


def type_name(spelled):
    return TYPES.get(spelled.lower(), spelled.lower())


def signature(data):
    arguments = [each for each in data["arguments"] if each["status"] != "hidden"]
    facts = {
        "name": data["nameWithCase"],
        "required": sum(each["required"] for each in arguments),
        "arguments": [
            f"{each['nameWithCase']},{each.get('alias', '')}".replace(" ", "").rstrip(",") for each in arguments
        ],
        "types": [type_name(each["type"]) for each in arguments],
        "defaults": [each.get("defaultValue") for each in arguments],
        "returns": type_name(data["returnType"]),
    }
    if data["argumentType"] == "dynamic":
        facts["variadic"] = True
    if member := data.get("member"):
        facts["member"] = [
            type_name(member["type"]),
            member["name"].lower(),
            member["position"] - 1,
            member["chaining"],
        ]
    return facts


def write(functions):
    by_name = {name.lower(): signature(data) for name, data in functions.items()}
    lines = [f" {json.dumps(name)}: {json.dumps(by_name[name])}" for name in sorted(by_name)]
    Path(__file__).with_name("lucee_signatures.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    with Lucee() as lucee:
        write(json.loads(lucee.run(Site(PAGE)).output))
