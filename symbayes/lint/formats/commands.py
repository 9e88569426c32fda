"""What a LaTeX document has defined so far: commands, environments and switches."""

import re
from dataclasses import dataclass, field

from symbayes.lint.formats.definitions import Definition
from symbayes.lint.formats.delimiters import ENVIRONMENT

_OPENER = re.compile(rf"\\begin\s*\{{({ENVIRONMENT})\}}|(?<!\\)\\\[|\$\$")
_CLOSER = re.compile(rf"\\end\s*\{{({ENVIRONMENT})\}}|\\\]|\$\$")
_CODE = re.compile(
    r"(?i).*(verbatim|lstlisting|minted|code|comment|alltt|tikzpicture|filecontents|sinput"
    r"|soutput|knitrout|algorithmic).*"
)
_AS_COMMAND = re.compile(rf"\\({ENVIRONMENT})(?![a-zA-Z])")
_HIDES = re.compile(r"\\(?:comment|verbatim|iffalse|setbox)(?![a-zA-Z])")
_CONDITIONAL = re.compile(
    r"\\newif\s*\\if[a-zA-Z@]+|\\(if(?!f\b)[a-zA-Z@]*+(?!\s*\{)|if(?:false|true)\b|fi\b|else\b)|\\."
)
_CONSTANT = re.compile(r"if ?0(?!0)|ifnum *(\d+) *= *(\d+)")


@dataclass
class Commands:
    """`environments` says of each one that the author defined if it is maths, hidden or prose."""

    definitions: dict[str, Definition] = field(default_factory=dict)
    environments: dict[str, str] = field(default_factory=dict)
    switches: dict[str, bool] = field(default_factory=lambda: {"true": True, "false": False})
    closers: set[str] = field(default_factory=set)
    r"""Commands such as `\ee` for `\end{equation}`."""
    column_types: dict[str, bool] = field(default_factory=dict)
    """Whether each is set as mathematics."""

    def copy(self) -> "Commands":
        return Commands(**{name: table.copy() for name, table in vars(self).items()})

    def define(self, definition: Definition) -> None:
        name, body = definition.name, (definition.body or "").strip()
        if definition.definer.lower().startswith("provide") and name in self.definitions:
            return
        alias = self.definitions.get(body) if definition.definer == "let" else None
        self.definitions[name] = alias or definition
        if name.startswith(r"\if") and body.startswith(r"\if") and body[3:] in self.switches:
            self.switches[name[3:]] = self.switches[body[3:]]
        if body == "$$" or (_CLOSER.search(body) and not _OPENER.search(body)):
            self.closers.add(name)

    def forget_switches(self, code: str) -> None:
        """Leave open each switch that this code may set, so that both of its branches are read."""
        for switch in re.findall(r"\\([a-zA-Z]+)(?:true|false)\b", code):
            self.switches.pop(switch, None)

    def define_environment(self, name: str, opening: str, *, takes_body: bool) -> None:
        r"""With `takes_body`, the opening code has the content as `\BODY`."""
        inner = re.findall(r"\\begin\s*\{([^{}]*)\}", opening)
        if takes_body:
            maths = open_display(opening.partition(r"\BODY")[0])
            hidden = r"\BODY" not in opening
        else:
            # TeX opens an environment by the command of its name, such as \equation.
            maths = open_display(_AS_COMMAND.sub(r"\\begin{\1}", opening))
            hidden = bool(_HIDES.search(opening)) or "hidden" in map(self.kind_of, inner)
        self.environments[name] = "hidden" if hidden else "maths" if maths else "prose"

    def kind_of(self, environment: str) -> str:
        return self.environments.get(environment) or (
            "hidden" if _CODE.fullmatch(environment) else "prose"
        )

    def value_of(self, text: str, start: int, name: str) -> bool | None:
        r"""The value of the conditional `\name` at `start`, if it is known."""
        if constant := _CONSTANT.match(text, start + 1):
            return constant[1] is not None and constant[1] == constant[2]
        return self.switches.get(name[2:])


def open_display(code: str) -> str | None:
    """The opening delimiter of a displayed formula that the code leaves open."""
    opener = _OPENER.search(code)
    return opener[0] if opener and not _CLOSER.search(code, opener.end()) else None


def branch_end(text: str, start: int, stop: int) -> tuple[int, int, bool]:
    r"""The span of the `\else` or `\fi` that ends the branch at `start`, and if it is `\else`."""
    depth = 1
    for found in _CONDITIONAL.finditer(text, start, stop):
        depth += {None: 0, "fi": -1, "else": 0}.get(found[1], 1)
        if depth == 0 or (depth == 1 and found[1] == "else"):
            return found.start(), found.end(), depth == 1
    return stop, stop, False
