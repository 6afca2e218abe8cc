"""Checks the search on generated programs:  python check_generated.py COUNT [FIRST_SEED] [--only KIND]

It goes on until COUNT programs of each kind have been small enough to compare, and skips the rest.
"""

import argparse
import sys
from functools import partial
from itertools import count, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import generated
import generated_interrupts
import generated_locks

from cfkernel.analysis.search import world

KINDS = {
    "mixed": generated.compare_with_enumeration,
    "locks": partial(generated.compare_with_enumeration, make=generated_locks.program),
    "interrupts": partial(generated.compare_with_enumeration, make=generated_interrupts.program),
    "larger-mixed": partial(generated_locks.compare_with_every_order, size=3, make=generated.program),
    "larger-locks": generated_locks.compare_with_every_order,
}


def check(kind, wanted, first):
    compared = ((seed, faults) for seed in count(first) if (faults := KINDS[kind](seed)) is not None)
    wrong = 0
    for done, (seed, faults) in enumerate(islice(compared, wanted), 1):
        wrong += bool(faults)
        if faults or done % 20 == 0 or done == wanted:
            print(f"{kind}: {done} compared by seed {seed}, {wrong} wrong", *faults, flush=True)
    return wrong


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("first_seed", type=int, nargs="?", default=0)
    parser.add_argument("--only", choices=KINDS)
    args = parser.parse_args()
    # Programs this small would hardly ever be given single steps for a thread that is alone.
    world.FEW_STATES = 0
    sys.exit(bool(sum(check(kind, args.count, args.first_seed) for kind in ([args.only] if args.only else KINDS))))
