"""Whether a mean exists. An inner integral that cancels can hide that the outer one diverges."""

from contextlib import suppress

from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import Q, finite, is_whole, sign
from symbayes.numeric.arithmetic.work import Diverges, at_precision, current
from symbayes.numeric.formulas import functions as f
from symbayes.numeric.formulas.forms import Form, Lazy, Log, Value, factors
from symbayes.numeric.formulas.functions import absolute, is_condition
from symbayes.numeric.formulas.operations import bounds, mul, power, summands
from symbayes.numeric.probability.joint import Joint

_BITS = 16
"""Only whether an integral is finite is wanted, so it is taken roughly."""
_BOUNDED = [f.sin, f.cos, f.asin, f.atan, f.erf, f.normal_cdf]


def checked_mean(joint: Joint, body: Value) -> Value:
    """The mean, provided that the mean of the absolute value is finite."""
    try:
        found = joint.mean(body)
    except CannotEvaluate:
        # If the mean does not exist, that is the better reason to give.
        with suppress(CannotEvaluate):
            _check(joint, body)
        raise
    _check(joint, body)
    return found


def _check(joint: Joint, body: Value) -> None:
    # A term of one sign cannot cancel, and a single integral is tested at each end.
    doubtful = [
        term
        for term in summands(body)
        if joint.own(term) and not _is_safe(term) and joint.is_iterated(term)
    ]
    work = current()
    with at_precision(_BITS, _BITS + work.prec - work.goal):
        if all(_has_square(joint, term) for term in doubtful):
            return
        try:
            joint.total(_magnitude(body))
        except Diverges:
            raise Diverges("the mean does not exist: it does not converge absolutely") from None


def _is_safe(term: Value) -> bool:
    """Whether a product keeps one sign, or is bounded."""
    powers = factors(term)[1]
    bounded = all(sign(e) > 0 and _is_bounded(base) for base, e in powers.items())
    return bounded or all(_has_one_sign(base, e) for base, e in powers.items())


def _is_bounded(base: Form) -> bool:
    if type(base) is Lazy:
        return is_condition(base) or base.function in _BOUNDED
    return all(map(finite, bounds(base)))


def _has_one_sign(base: Form, exponent: Value) -> bool:
    if is_condition(base) or not is_whole(exponent) or is_whole(exponent / 2):
        return True
    if type(base) is Log:
        low, high = bounds(base.arg)
        return sign(low - 1) >= 0 or sign(high - 1) <= 0
    low, high = bounds(base)
    return sign(low) >= 0 or sign(high) <= 0


def _has_square(joint: Joint, term: Value) -> bool:
    """Whether the mean square is finite, which is enough and has no corner to integrate over."""
    with suppress(Diverges, CannotEvaluate):
        joint.total(power(term, Q(2)))
        return True
    return False


def _magnitude(body: Value) -> Value:
    """The absolute value up to a constant, factor by factor."""
    return mul(*[
        power(base if _has_one_sign(base, e) else absolute(base), e)
        for base, e in factors(body)[1].items()
    ])  # fmt: skip
