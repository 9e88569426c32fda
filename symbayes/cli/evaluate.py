"""`symbayes evaluate`: the value of a quantity, with every digit right."""

import click

from symbayes.cli import options


@click.command("evaluate")
@click.argument("quantity")
@options.given
@options.conventions
@options.digits
def command(
    quantity: str, given: tuple[str, ...], conventions: dict[str, str], digits: int
) -> None:
    """Compute a quantity, such as 'P(X <= 0.3)' or 'quantile(X, 0.95)'.

    Every digit that is printed is right. If that cannot be promised, or the quantity does not
    exist, the reason is printed and the exit status is 2.
    """
    from symbayes.verification.evaluation import decimal, evaluate

    click.echo(decimal(evaluate(quantity, given, digits, conventions=conventions), digits))
