"""The options that several commands share."""

import click

given = click.option(
    "--given",
    "-g",
    multiple=True,
    metavar="TEXT",
    help="A distribution, definition, value or condition, such as 'X ~ Beta(a, b)'. Repeatable.",
)

digits = click.option(
    "--digits",
    type=click.IntRange(1, 1000),
    default=50,
    show_default=True,
    metavar="N",
    help="The number of significant digits.",
)
