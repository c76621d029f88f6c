"""A scripted OpenAI-style server on loopback.

with ModelServer(calls("search", query="x"), says("Done.")) as server:
    ...  # use server.url as base_url, then look at server.requests
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Answer:
    body: object = b""
    """Bytes are sent as they are, anything else as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: object
    body: dict


HANG = object()
"""Never answer."""
DROP = object()
"""Close the connection without an answer."""


def completion(message, finish_reason="stop"):
    choice = {"message": {"role": "assistant", **message}, "finish_reason": finish_reason}
    return Answer({"choices": [choice], "usage": {"prompt_tokens": 11, "completion_tokens": 7}})


def says(content):
    """Text as it is, anything else as JSON."""
    return completion({"content": content if isinstance(content, str) else json.dumps(content)})


def calls(name, /, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": f"call_{name}", "type": "function", "function": function}
    return completion({"content": None, "tool_calls": [call]}, "tool_calls")


def response(*output, **fields):
    """In the Responses API."""
    usage = {"input_tokens": 11, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 4}}
    return Answer({"status": "completed", "output": output, "error": None, "usage": usage, **fields})


def output_text(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def fails(status, headers=None, **error):
    return Answer({"error": error}, status, headers or {})


class ModelServer:
    """Answers in the script's order and repeats the last. An entry may be a function of the Request."""

    def __init__(self, *script):
        self.script = list(script)
        self.requests = []
        self.asked = threading.Event()
        self.closing = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()

    def answer(self, request):
        with self._lock:
            entry = self.script[min(len(self.requests), len(self.script) - 1)]
            self.requests.append(request)
        self.asked.set()
        return entry(request) if callable(entry) else entry


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.model.answer(Request(self.path, self.headers, body))
        if answer is HANG:
            self.server.model.closing.wait()
        if answer is HANG or answer is DROP:
            return
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.send_response(answer.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(data), **answer.headers}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        """Keep the tests' output clean."""
