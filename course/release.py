"""Records an edition of the course, so that its notebooks can still be marked and brought up to date.

python course/release.py COMMIT...  adds the edition that these commits hold, oldest first
python course/release.py            writes the recorded editions again

Record an edition before you change the task of one of its exercises. Its commits may differ only in their prose.
"""

import json
import subprocess
import sys
from pathlib import Path

from cfkernel.grading.editions import RELEASED, summarise
from cfkernel.session.saved_cells import Cell, parse_cells


def _git(*words: str) -> bytes:
    return subprocess.run(["git", *words], cwd=Path(__file__).parents[1], check=True, capture_output=True).stdout


def _notebooks(commit: str) -> list[tuple[str, list[Cell]]]:
    paths = _git("ls-tree", "-r", "--name-only", f"{commit}:notebooks").decode().splitlines()
    return [
        (path, parse_cells(_git("show", f"{commit}:notebooks/{path}"))) for path in paths if path.endswith(".ipynb")
    ]


def main(commits: list[str]) -> None:
    recorded = [edition["commits"] for edition in json.loads(RELEASED.read_bytes())]
    editions = [
        {"commits": each, "lessons": summarise([notebook for commit in each for notebook in _notebooks(commit)])}
        for each in (*recorded, commits)
        if each
    ]
    RELEASED.write_text(json.dumps(editions, separators=(",", ":")) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
