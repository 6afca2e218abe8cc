"""Runs the benchmarks, and prints one Markdown table."""

import argparse
import os
import pkgutil
import platform
from collections.abc import Iterable
from importlib import import_module

import psutil

import benchmarks

HEADINGS = ["Work", "Measured", "Baseline", "Ratio", "Target"]


def print_line(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    topics = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if not module.name.startswith("_")]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(topics)}; by default, the quick ones")
    named = parser.parse_args().names
    if unknown := [name for name in named if name not in topics]:
        parser.error(f"no topic is called {unknown[0]}; choose from {', '.join(topics)}")
    load = psutil.getloadavg()[0]
    print_line(HEADINGS)
    print("|---" * len(HEADINGS) + "|")
    for name in named or topics:
        topic = import_module(f"benchmarks.{name}")
        if named or not getattr(topic, "ONLY_WHEN_NAMED", False):
            for row in topic.rows():
                print_line(row.cells())
    print(
        f"\nPython {platform.python_version()} on {platform.system()}, with {os.cpu_count()} cores"
        f" and a load average of {load:.1f} at the start."
    )


if __name__ == "__main__":
    main()
