"""A receiver of webhooks, on 127.0.0.1."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from standardwebhooks import Webhook


class Receiver:
    """Notes its `requests`, and replies with the bytes that `answer` yields, which a test may replace."""

    def __init__(self):
        self.requests, self.url, self.secret = [], "", ""
        self.answer_with(204)

    def answer_with(self, status, header="Server: Test"):
        self.answer = lambda: [f"HTTP/1.0 {status} Status\r\n{header}\r\n\r\n".encode()]

    def messages(self):
        """The bodies so far, each verified as the standard's own library does it."""
        return [Webhook(self.secret).verify(each.body, each.headers) for each in list(self.requests)]

    def ids(self):
        return [each.headers["webhook-id"] for each in self.requests]


@contextmanager
def webhook_receiver():
    receiver = Receiver()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            answer = receiver.answer  # A test that has seen this request may change it for the next.
            receiver.requests.append(SimpleNamespace(path=self.path, headers=dict(self.headers), body=body))
            with suppress(ConnectionError):  # The sender has had enough.
                for chunk in answer():
                    self.wfile.write(chunk)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        receiver.url = f"http://127.0.0.1:{server.server_port}/hook"
        yield receiver
        server.shutdown()
