"""Compares the search with plain enumeration on generated programs:  python check_generated.py FIRST_SEED COUNT"""

import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from generated import disagreement


def main(first, count):
    tally = Counter()
    for seed in range(first, first + count):
        oracle, fault = disagreement(seed)
        tally[oracle] += 1
        if fault:
            tally["faults"] += 1
            print(f"seed {seed}: {fault}", flush=True)
    print(dict(tally))
    return bool(tally["faults"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
