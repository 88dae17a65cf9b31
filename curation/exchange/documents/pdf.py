"""PDF files that hold text."""

import pypdfium2  # type: ignore[import-untyped]

from curation.exchange.documents.content import Content
from curation.exchange.documents.plain import read_plain


def read_pdf(data: bytes) -> Content:
    with pypdfium2.PdfDocument(data) as document:
        return read_plain("\n".join(page.get_textpage().get_text_range() for page in document))
