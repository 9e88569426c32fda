"""The language server, as an editor uses it."""

import asyncio

from lsprotocol import types as lsp

from tests.lint.editor import editing

# 𝔹 takes two of the units in which editors count columns.
LINE = "𝔹: $\\mathrm{Var}(X) = \\frac{ab}{(a+b)^2 (a+b-1)}$"
PAGE = f"Let $X \\sim \\mathrm{{Beta}}(a, b)$.\r\n\r\n{LINE}\r\n"


def edited(line, edit):
    units = line.encode("utf-16-le")
    start, end = (2 * at.character for at in (edit.range.start, edit.range.end))
    return units[:start].decode("utf-16-le") + edit.new_text + units[end:].decode("utf-16-le")


def test_a_slip_is_shown_explained_and_repaired(tmp_path):
    async def session():
        async with editing((tmp_path / "my notes.md").as_uri()) as editor:
            client = editor.client
            (found,) = await editor.type(PAGE)
            assert (found.range.start.line, found.severity) == (2, lsp.DiagnosticSeverity.Error)

            hover = await client.text_document_hover_async(
                lsp.HoverParams(editor.page, found.range.start)
            )
            assert "read as: Var(X) =" in hover.contents.value
            assert "rests on: X" in hover.contents.value
            outside = lsp.HoverParams(editor.page, lsp.Position(0, 1))
            assert await client.text_document_hover_async(outside) is None

            (action,) = await client.text_document_code_action_async(
                lsp.CodeActionParams(editor.page, found.range, lsp.CodeActionContext([found]))
            )
            (edit,) = action.edit.changes[editor.uri]
            assert edited(LINE, edit) == LINE.replace("-1", "+1")
            for end in range(len(PAGE) - 12, len(PAGE)):  # typed faster than it is checked
                editor.send(PAGE[:end])
            assert await editor.type(PAGE.replace(LINE, edited(LINE, edit))) == []

            assert len(await editor.type(PAGE)) == 1
            client.text_document_did_close(lsp.DidCloseTextDocumentParams(editor.page))
            assert not (await editor.published.get()).diagnostics

    asyncio.run(session())


def test_an_unsaved_page_is_read_by_its_language_and_a_bad_comment_is_shown():
    async def session():
        async with editing("untitled:Untitled-1", "latex") as editor:
            found = await editor.type("% $1 + 1 = 3$\n% symbayes: skip\n" + PAGE)
            assert [one.range.start.line for one in found] == [4, 1]
            assert "not 'skip'" in found[1].message

    asyncio.run(session())
