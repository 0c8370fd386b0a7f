"""Write an example's table as CSV: a textbook's, or home-loans, which is made up.

examples:
  purtree example home-loans -o loans.csv
"""

from argparse import Namespace

from purtree.cli import inputs
from purtree.cli.console import OUTPUT, emit
from purtree.cli.flags import flag
from purtree.formats.csv import csv_text

USUAL = "--output"
FLAGS = (flag("name", metavar="NAME", help=", ".join(inputs.EXAMPLES)), OUTPUT)


def run(arguments: Namespace) -> None:
    data = inputs.example_named(arguments.name)
    names = [*data.features, data.schema.target.name]
    emit(
        csv_text([names, *zip(*map(data.column, names), strict=True)]),
        arguments.output,
        is_data=True,
    )
