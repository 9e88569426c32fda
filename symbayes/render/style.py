"""The choices that shape a derivation on the page."""

from dataclasses import dataclass, field
from typing import Literal

from symbayes.errors import check_choice
from symbayes.printing import Notation

Format = Literal["text", "latex", "markdown"]
Detail = Literal["result", "key", "all"]
Layout = Literal["page", "article", "slide", "wide-slide"]

# The width of the text, in ems of an 11 pt font.
WIDTHS: dict[Layout, float] = {
    "page": 41.5,  # A4 with margins of 2.5 cm
    "article": 32.5,  # LaTeX's article class as it comes, at any of its sizes
    "slide": 28.0,  # beamer, 4:3
    "wide-slide": 36.3,  # beamer, 16:9
}


@dataclass(frozen=True)
class Style:
    """`layout` applies to LaTeX and Markdown, and `columns` and `colour` to the terminal."""

    notation: Notation = field(default_factory=Notation)
    detail: Detail = "all"
    layout: Layout = "page"
    columns: int = 100
    colour: bool = False

    def __post_init__(self) -> None:
        check_choice("detail", self.detail, Detail)
        check_choice("layout", self.layout, Layout)
