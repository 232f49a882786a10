"""An OpenAI-compatible server on loopback, whose replies a test decides."""

import json
import random
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

AT_ONCE = {"retry-after-ms": "1"}


def completion(text, finish_reason="stop", **fields):
    message = {"role": "assistant", "content": text, **fields}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5}}, {}


def refusal(status, message="No.", headers=AT_ONCE, **fields):
    return status, {"error": {"message": message, **fields}}, headers


def purpose(body):
    messages = body["messages"]
    if len(messages) == 1:
        return "grade" if "Score: N" in messages[0]["content"] else "answer"
    return "critique" if len(messages) == 3 else "rewrite"


def usual(body):
    """A reply that depends on the request alone."""
    rng = random.Random(json.dumps([body.get("seed"), body["messages"]]))
    if purpose(body) == "grade":
        return completion(f"Score: {rng.randint(-100, 100)}")
    return completion("Wrong." if purpose(body) == "critique" else f"The answer is {rng.choice([15, 307])}.")


class Mock(ThreadingHTTPServer):
    """`respond(body)` gives a status, a body (or its pieces) and headers, or None for the usual reply."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/v1"
        self.respond = lambda body: None
        self.headers, self.asked, self.answered = [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """A client that timed out has hung up."""

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(404, {}, {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.asked.append(body)
        status, reply, headers = self.server.respond(body) or usual(body)
        if status == 200:
            self.server.answered.append(json.dumps(body))
        self._send(status, reply, headers)

    def _send(self, status, reply, headers):
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        if not isinstance(reply, Iterator):
            content = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
            reply, headers = [content], {"content-length": len(content), **headers}
        self.send_response(status)
        for name, value in {"content-type": "application/json", **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.writelines(reply)

    def log_message(self, *arguments):
        pass
