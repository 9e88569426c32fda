r"""Characters that authors escape to hide them from Markdown and HTML, such as `\\,` for `\,`."""

import re

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_THIN = {rf"\{sign}": rf"\\{sign}" for sign in ",;:!%#"}
_FENCES = {rf"\{sign}": rf"\\{sign}" for sign in "{}|"}
_ROW_BREAK = {r"\\": r"\\\\"}

_SURELY_DOUBLED = re.compile(r"(?<!\\)\\\\[,;!}]|\\(?:left|[bB]igg?l?)\\\\[{|]")
_SINGLE_COMMAND = re.compile(r"(?<!\\)\\[a-zA-Z]")
_DOUBLED_COMMAND = re.compile(r"(?<!\\)\\\\[a-zA-Z]{2}")
_ESCAPE = re.compile(r"\\\\\\\\|\\\\\\(?=\s)|\\\\.?|\\.|&\w+;|&nbsp;|<br */?>", re.DOTALL)


def unescaped(text: str, *, in_table: bool) -> tuple[str, tuple[tuple[str, str], ...]]:
    """The formula as meant, padded to its length, and the escapes that it is written with."""
    escapes = _escapes_of(text)
    if in_table:  # where GitHub takes a bare bar for the end of the cell
        escapes["|"] = r"\|"
    meanings = {typed: meant for meant, typed in escapes.items()}
    meanings |= {"\\\\\\": r"\\", "&nbsp;": " "}

    def meaning(found: re.Match[str]) -> str:
        typed = found[0]
        if typed.startswith("<br"):
            return " " * len(typed)
        if "\\" in escapes and typed[:2] == r"\\" and typed not in meanings:
            return " " + typed[1:]
        return meanings.get(typed, typed).rjust(len(typed))

    return _ESCAPE.sub(meaning, text), tuple(escapes.items())


def _escapes_of(text: str) -> dict[str, str]:
    escapes = {sign: "\\" + sign for sign in "_*" if re.search(rf"(?<!\\)\\[{sign}]", text)}
    if any(entity in text for entity in _ENTITIES.values()):
        escapes |= _ENTITIES
    if _DOUBLED_COMMAND.search(text) and not _SINGLE_COMMAND.search(text):
        escapes["\\"] = r"\\"
    # Among rows, `\\|x|` is more likely a new row than a doubled `\|`.
    has_rows = r"\begin" in text or "&" in text
    if "\\" in escapes or _SURELY_DOUBLED.search(text) or (r"\\|" in text and not has_rows):
        escapes |= _THIN | _FENCES | _ROW_BREAK
    elif r"\\\\" in text:
        escapes |= _ROW_BREAK
    return escapes
