"""A language server: findings as you type, repairs as quick fixes, and readings on hover.

Each edit has the whole page gone through again. That is quick, since the verdict on a step is
remembered with the bindings that it used, so only the steps that the edit affects are judged anew.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec, TextDocument

from symbayes.errors import SymbayesError
from symbayes.lint.files import Document, check_document
from symbayes.lint.findings import Checked, Finding, Problem
from symbayes.lint.formats import format_of
from symbayes.lint.report import explanation
from symbayes.lint.settings import Settings, settings_for
from symbayes.lint.source import Source, plain

_SEVERITIES = {"refuted": lsp.DiagnosticSeverity.Error, "suspect": lsp.DiagnosticSeverity.Warning}
_SUFFIXES = {"latex": ".tex", "tex": ".tex", "plaintex": ".tex", "restructuredtext": ".rst"}
"""By the editor's name for the language, for a page that has no file. The default is Markdown."""


@dataclass(frozen=True)
class _Page:
    """One version of an open page, with what was found in it. Lines and columns count from 1."""

    source: Source
    version: int | None
    checked: Checked
    codec: PositionCodec

    @property
    def findings(self) -> list[Finding]:
        return [f for f in self.checked.findings if f.path == self.source.path and not f.cell]

    def position(self, line: int, column: int) -> lsp.Position:
        units = self.codec.client_num_units(self.source.line(line)[: column - 1])
        return lsp.Position(line - 1, units)

    def extent(self, finding: Finding) -> lsp.Range:
        return lsp.Range(
            self.position(finding.line, finding.column),
            self.position(finding.end_line, finding.end_column),
        )

    def within(self, start: lsp.Position, end: lsp.Position) -> list[Finding]:
        extents = ((finding, self.extent(finding)) for finding in self.findings)
        return [finding for finding, own in extents if own.start <= end and start <= own.end]

    def diagnostic(self, finding: Finding) -> lsp.Diagnostic:
        mark = finding.mark
        ends = (self.position(mark.line, column) for column in (mark.column, mark.end_column))
        message = "\n".join([finding.message, *explanation(finding)])
        severity = _SEVERITIES[finding.status]
        return lsp.Diagnostic(
            lsp.Range(*ends), message, severity, finding.status, source="symbayes"
        )

    def complaint(self, problem: Problem) -> lsp.Diagnostic:
        here = problem.path == self.source.path and not problem.cell
        start = lsp.Position((problem.line or 1) - 1 if here else 0, 0)
        message = problem.message if here else f"{problem.path}: {problem.message}"
        severity = lsp.DiagnosticSeverity.Information
        return lsp.Diagnostic(lsp.Range(start, start), message, severity, source="symbayes")

    def diagnostics(self) -> list[lsp.Diagnostic]:
        found = [self.diagnostic(f) for f in self.findings if f.status in _SEVERITIES]
        return [*found, *map(self.complaint, (*self.checked.problems, *self.checked.warnings))]

    def repair(self, finding: Finding) -> list[lsp.TextEdit]:
        def at(offset: int) -> lsp.Position:
            return self.position(*self.source.locate(offset))

        return [lsp.TextEdit(lsp.Range(at(e.start), at(e.end)), e.text) for e in finding.repair]


class _Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("symbayes", version("symbayes"), lsp.TextDocumentSyncKind.Full)
        self.pages: dict[str, _Page | None] = {}
        """The open pages, as they were last checked."""
        self._worker = ThreadPoolExecutor(1)
        self._turn = asyncio.Lock()

    async def page(self, uri: str, *, again: bool = False) -> _Page | None:
        """The latest version of an open page, checked. Versions typed meanwhile are passed over."""
        async with self._turn:
            if uri not in self.pages:
                return None
            opened = self.workspace.get_text_document(uri)
            known = self.pages[uri]
            if again or known is None or known.version != opened.version:
                work = partial(_checked, opened, opened.source, opened.version, self._folder(uri))
                known = await asyncio.get_running_loop().run_in_executor(self._worker, work)
                if uri in self.pages:
                    self.pages[uri] = known
                    self.publish(uri, known.diagnostics(), known.version)
            return known

    def publish(self, uri: str, found: list[lsp.Diagnostic], of: int | None = None) -> None:
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found, of))

    def _folder(self, uri: str) -> Path | None:
        """The folder that a page may include files from. One that is not a file has none."""
        file = to_fs_path(uri) if uri.startswith("file:") else None
        return Path(file).parent if file else None


def _checked(opened: TextDocument, text: str, number: int | None, folder: Path | None) -> _Page:
    path = opened.path
    if not folder or not format_of(path):
        path += _SUFFIXES.get(opened.language_id or "", ".md")
    try:
        settings = settings_for(folder) if folder else Settings()
        # The editor has decoded the file, and a byte order mark says what it is encoded in now.
        content = text.removeprefix("\ufeff").encode("utf-8-sig", errors="replace")
        document = Document(path, folder, settings, content)
        checked = Checked(path) if settings.excludes(Path(path)) else check_document(document)
    except SymbayesError as error:
        checked = Checked(path, problems=(Problem(path, str(error)),))
    return _Page(Source(path, plain(text)), number, checked, opened.position_codec)


server = _Server()


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
async def _opened(params: lsp.DidOpenTextDocumentParams) -> None:
    server.pages[params.text_document.uri] = None
    await server.page(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
async def _changed(params: lsp.DidChangeTextDocumentParams) -> None:
    await server.page(params.text_document.uri)


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
async def _saved(_: lsp.DidSaveTextDocumentParams) -> None:
    """Any open page may take macros from the file that was saved."""
    for uri in list(server.pages):
        await server.page(uri, again=True)


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
async def _closed(params: lsp.DidCloseTextDocumentParams) -> None:
    server.pages.pop(params.text_document.uri, None)
    server.publish(params.text_document.uri, [])


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
async def _hover(params: lsp.HoverParams) -> lsp.Hover | None:
    page = await server.page(params.text_document.uri)
    if page is None or not (found := page.within(params.position, params.position)):
        return None
    finding = found[0]
    lines = [
        f"{finding.status}: {finding.message}",
        *(f"read as: {step}" for step in finding.reading),
        *(f"rests on: {binding}" for binding in finding.rests_on),
        *filter(None, [finding.counterexample, finding.help and f"help: {finding.help}"]),
    ]
    words = lsp.MarkupContent(lsp.MarkupKind.PlainText, "\n".join(lines))
    return lsp.Hover(words, page.extent(finding))


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
async def _quick_fixes(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri = params.text_document.uri
    page = await server.page(uri)
    if page is None:
        return []
    return [
        lsp.CodeAction(
            f"symbayes: {finding.help or 'repair the formula'}",
            lsp.CodeActionKind.QuickFix,
            [page.diagnostic(finding)],
            is_preferred=bool(finding.edits),
            edit=lsp.WorkspaceEdit({uri: page.repair(finding)}),
        )
        for finding in page.within(params.range.start, params.range.end)
        if finding.repair and finding.status in _SEVERITIES
    ]
