"""A stand-in for an OpenAI-compatible server, on 127.0.0.1."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


def completion(content):
    """A reply's status, headers and chunks, from a text or a list of (label, probability, quote)."""
    if not isinstance(content, str | None):
        fields = ("label", "probability", "quote")
        content = json.dumps({"labels": [dict(zip(fields, entry, strict=True)) for entry in content]})
    return (
        200,
        {},
        [json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]}).encode()],
    )


@contextmanager
def llm_server():
    """Notes its `requests`, and replies with `answer(request)`, which a test may replace."""
    state = SimpleNamespace(requests=[], answer=lambda request: completion([]))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            material = json.loads(body["messages"][-1]["content"])
            request = SimpleNamespace(path=self.path, headers=self.headers, body=body, **material)
            state.requests.append(request)
            status, headers, chunks = state.answer(request)
            with suppress(ConnectionError):  # The client has had enough.
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                for chunk in chunks:
                    self.wfile.write(chunk)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}/v1"
        yield state
        server.shutdown()
