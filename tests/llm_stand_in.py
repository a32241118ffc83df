"""An OpenAI-compatible chat server on loopback, which says what a test tells it to."""

import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop", logprobs=None, **message):
    """The body of a reply, as the chat completions API documents it."""
    message = {"role": "assistant", "content": content, **message}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason, "logprobs": logprobs}
    return {"id": "c", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]}


def agreeable(request):
    """Yes, or the first document of a list."""
    listed = re.findall(r'<document id="(.*?)">', prompt_of(request))
    return f"It follows.\nAnswer: {listed[0] if listed else 'Y'}"


def prompt_of(request):
    return request["messages"][-1]["content"]


class ChatServer(ThreadingHTTPServer):
    """`reply` gets a request's body. It returns a text, a body, or (status, body, headers)."""

    request_queue_size = 128
    daemon_threads = True

    def __init__(self, reply=agreeable, models=("stand-in",), key=None, seconds=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reply, self.models, self.key, self.seconds = reply, models, key, seconds
        self.requests, self.under_way, self.most_at_once = [], 0, 0
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A client that has timed out is gone."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def send(self, status, body, headers=()):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        sent = {"Content-Type": "application/json", **dict(headers), "Content-Length": len(body)}
        for name, value in sent.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def refuses(self, path):
        given = self.headers["Authorization"]
        if self.path != path:
            self.send(404, {"detail": "Not Found"})
        elif self.server.key and given != f"Bearer {self.server.key}":
            self.send(401, {"error": {"message": f"Incorrect API key provided: {given}"}})
        else:
            return False
        return True

    def do_GET(self):
        if not self.refuses("/v1/models"):
            models = [{"id": name, "object": "model"} for name in self.server.models]
            self.send(200, {"object": "list", "data": models})

    def do_POST(self):
        server, request = (
            self.server,
            json.loads(self.rfile.read(int(self.headers["Content-Length"]))),
        )
        if self.refuses("/v1/chat/completions"):
            return
        with server.lock:
            server.requests.append(request)
            server.under_way += 1
            server.most_at_once = max(server.most_at_once, server.under_way)
        time.sleep(server.seconds)
        said = server.reply(request)
        with server.lock:
            server.under_way -= 1
        said = completion(said) if isinstance(said, str) else said
        self.send(*said if isinstance(said, tuple) else (200, said))
