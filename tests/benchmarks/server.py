"""The wall time from an edit to its diagnostics, on a page of 100 formulas.

python -m tests.benchmarks.server
"""

import asyncio
import random
import statistics
import time

from tests.lint.editor import editing

SECTION = r"""
## Part {n}

Let $\theta \sim \mathrm{{Beta}}(a, b)$ and $y \mid \theta \sim \mathrm{{Bin}}(n, \theta)$. Then
$$E[{n}\theta] = \frac{{{n}a}}{{a+b}}$$
and $\mathrm{{Var}}({n}\theta) = \frac{{{n}^2 ab}}{{(a+b)^2(a+b+1)}}$. The posterior is
$\theta \mid y \sim \mathrm{{Beta}}(a + y, b + n - y)$, so
$$E[\theta + {n} \mid y] = {n} + \frac{{a+y}}{{a+b+n}} = {n} + 1 - \frac{{b+n-y}}{{a+b+n}}.$$
We use $\Gamma(x + {n}) = (x + {n} - 1)\Gamma(x + {n} - 1)$ and
$B(a + {n}, b) = \Gamma(a + {n})\Gamma(b)/\Gamma(a + b + {n})$. Also
$\int_0^1 t^{{{n}}} \, dt = 1/({n} + 1)$ and $(u + {n})^2 = u^2 + 2 \cdot {n} u + {n}^2$.
"""


async def main(edits=40):
    rng = random.Random(0)
    page = "".join(SECTION.format(n=n) for n in range(2, 12))
    signs = [place for place, sign in enumerate(page) if sign == "+"]
    async with editing("untitled:page") as editor:
        start = time.perf_counter()
        assert await editor.type(page) == []
        print(f"opening: {time.perf_counter() - start:.2f} s")
        seconds = []
        for place in rng.sample(signs, edits):
            start = time.perf_counter()
            await editor.type(f"{page[:place]}-{page[place + 1 :]}")
            seconds.append(time.perf_counter() - start)
    middle, most = 1000 * statistics.median(seconds), 1000 * max(seconds)
    print(f"an edit that turns a sign: {middle:.0f} ms at the median, {most:.0f} ms at most")


if __name__ == "__main__":
    asyncio.run(main())
