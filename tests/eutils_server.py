"""A local stand-in for NCBI's E-utilities, with the real service's cap on search results."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl
from xml.sax.saxutils import escape


@dataclass
class Reply:
    body: str | bytes
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    breaks_off: bool = False  # The connection closes halfway through the body.


@dataclass
class Eutils:
    articles: dict[str, tuple[str, str]]
    url: str = ""
    cap: int = 9_999
    entered: dict[str, date] = field(default_factory=dict)  # By PMID; 1 January 2020 where not given.
    scripted: list[Reply] = field(default_factory=list)  # Sent first, whatever is asked.
    requests: list[tuple[str, dict[str, str]]] = field(default_factory=list)  # Path and form.

    def answer(self, path, form):
        self.requests.append((path, form))
        if self.scripted:
            return self.scripted.pop(0)
        utility = {"/esearch.fcgi": self.esearch, "/efetch.fcgi": self.efetch}.get(path)
        return utility(form) if utility and form.get("db") == "pubmed" else Reply("Not found", 404)

    def esearch(self, form):
        """An article matches when its title or abstract holds every word of the query."""
        words = form["term"].lower().split()
        hits = [
            pmid for pmid, texts in self.articles.items() if all(w in " ".join(texts).lower() for w in words)
        ]
        if "mindate" in form and "maxdate" in form:
            first, last = (date.fromisoformat(form[end].replace("/", "-")) for end in ("mindate", "maxdate"))
            hits = [pmid for pmid in hits if first <= self.entered.get(pmid, date(2020, 1, 1)) <= last]
        listed = "".join(f"<Id>{pmid}</Id>" for pmid in hits[: min(int(form.get("retmax", 20)), self.cap)])
        return Reply(f"<eSearchResult><Count>{len(hits)}</Count><IdList>{listed}</IdList></eSearchResult>")

    def efetch(self, form):
        known = [pmid for pmid in form["id"].split(",") if pmid in self.articles]
        return Reply(pubmed_xml({pmid: self.articles[pmid] for pmid in known}))


def pubmed_xml(articles):
    """A PubMed XML document, from PMID -> (title, abstract)."""
    records = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>"
        f"<ArticleTitle>{escape(title)}</ArticleTitle>"
        f"<Abstract><AbstractText>{escape(abstract)}</AbstractText></Abstract>"
        "</Article></MedlineCitation></PubmedArticle>\n"
        for pmid, (title, abstract) in articles.items()
    )
    return f'<?xml version="1.0" ?>\n<PubmedArticleSet>\n{records}</PubmedArticleSet>'


@contextmanager
def eutils_server(articles):
    """Serves `articles` (PMID -> title, abstract) on 127.0.0.1, at the yielded object's `url`."""
    eutils = Eutils(articles)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
            reply = eutils.answer(self.path, form)
            body = reply.body.encode() if isinstance(reply.body, str) else reply.body
            self.send_response(reply.status)
            for name, value in {"Content-Length": str(len(body)), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if reply.breaks_off else body)

        def log_message(self, *arguments):
            """Keeps test output quiet."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        eutils.url = f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01})
        thread.start()
        try:
            yield eutils
        finally:
            server.shutdown()
            thread.join()
