"""Run the benchmarks, or those named, and print their tables as Markdown.

python tests/benchmarks [growth scaling ...]
"""

import argparse
import importlib
import subprocess
import sys
import warnings

NAMES = (
    "start",
    "growth",
    "c45",
    "predicting",
    "deployed",
    "scaling",
    "trees",
    "tenfold",
    "owning",
    "deciding",
    "reading",
    "accuracy",
    "ranking",
    "explaining",
    "waiting",
    "everything",
    "calibration",
    "steering",
    "clicking",
    "engines",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"{', '.join(unknown)}: choose from {', '.join(NAMES)}")
    if len(names) > 1:  # A process each, so that none pays for the heap of another.
        for name in names:
            subprocess.run([sys.executable, __file__, name], check=True)
    else:
        warnings.simplefilter("ignore")
        module = importlib.import_module(names[0])
        print(f"## {module.__doc__}\n", flush=True)
        module.run()
