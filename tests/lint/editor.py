"""A language client that talks to `symbayes server` over standard input and output."""

import asyncio
import sys
from contextlib import asynccontextmanager

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient


class Editor:
    """One open page. `type` replaces its text, and gives the diagnostics of that version."""

    def __init__(self, client, uri, language):
        self.client, self.uri, self.language = client, uri, language
        self.page, self.version = lsp.TextDocumentIdentifier(uri), 0
        self.published = asyncio.Queue()

        @client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def receive(params):
            self.published.put_nowait(params)

    def send(self, text):
        self.version += 1
        if self.version == 1:
            item = lsp.TextDocumentItem(self.uri, self.language, 1, text)
            self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        else:
            page = lsp.VersionedTextDocumentIdentifier(self.version, self.uri)
            whole = lsp.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(page, [whole]))

    async def type(self, text):
        self.send(text)
        while (found := await self.published.get()).version != self.version:
            pass
        return list(found.diagnostics)


@asynccontextmanager
async def editing(uri, language="markdown"):
    client = LanguageClient("editor", "1")
    editor = Editor(client, uri, language)
    await client.start_io(sys.executable, "-m", "symbayes", "server")
    try:
        async with asyncio.timeout(120):
            await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
            client.initialized(lsp.InitializedParams())
            yield editor
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()
