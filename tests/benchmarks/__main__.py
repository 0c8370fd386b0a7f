"""Run the benchmarks, or those named, and print their tables as Markdown.

python tests/benchmarks [growth scaling ...]
"""

import argparse
import importlib
import warnings

NAMES = (
    "start",
    "growth",
    "c45",
    "predicting",
    "scaling",
    "trees",
    "reading",
    "accuracy",
    "engines",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"{', '.join(unknown)}: choose from {', '.join(NAMES)}")
    warnings.simplefilter("ignore")
    for name in names:
        module = importlib.import_module(name)
        print(f"## {module.__doc__}\n", flush=True)
        module.run()
