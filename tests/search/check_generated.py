"""Compares the search with plain enumeration on generated programs:  python check_generated.py COUNT [FIRST_SEED]

It goes on until COUNT programs have been small enough to enumerate, and skips the rest.
"""

import sys
from itertools import count, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from generated import compare_with_enumeration


def main(wanted, first=0):
    compared = ((seed, faults) for seed in count(first) if (faults := compare_with_enumeration(seed)) is not None)
    wrong = 0
    for done, (seed, faults) in enumerate(islice(compared, wanted), 1):
        wrong += bool(faults)
        if faults or done % 100 == 0 or done == wanted:
            print(f"{done} compared by seed {seed}, {wrong} wrong", *faults, flush=True)
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
