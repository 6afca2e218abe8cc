import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_every_belief_has_a_recorded_case():
    cases = {name for path in ROOT.glob("tests/cases/*.toml") for name in tomllib.loads(path.read_text("utf-8"))}
    rows = re.findall(r"^\| (?!Belief).*\| (\S+) \|$", (ROOT / "docs/beliefs.md").read_text("utf-8"), re.MULTILINE)
    assert len(rows) > 20
    assert {row.strip("`") for row in rows} - cases == set()
