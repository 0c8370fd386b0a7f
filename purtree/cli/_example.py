"""Write an example's table as CSV: a textbook's, or home-loans, which is made up.

examples:
  purtree example home-loans -o loans.csv
"""

from argparse import Namespace

from purtree.cli import _inputs
from purtree.cli._console import OUTPUT, emit
from purtree.cli._flags import flag
from purtree.formats.csv import csv_text

USUAL = "--output"
FLAGS = (flag("name", metavar="NAME", help=", ".join(_inputs.EXAMPLES)), OUTPUT)


def run(arguments: Namespace) -> None:
    data = _inputs.example_named(arguments.name)
    names = [*data.features, data.schema.target.name]
    emit(csv_text([names, *zip(*map(data.column, names), strict=True)]), arguments.output)
