"""A web server on loopback with scripted pages, and iCalendar text for it to serve."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def event(uid, start, *lines):
    """An hour's meeting. Its title is its UID."""
    times = f"DTSTAMP:20260101T000000Z\nDTSTART:{start:%Y%m%dT%H%M%SZ}\nDURATION:PT1H"
    return "\n".join(["BEGIN:VEVENT", f"UID:{uid}", f"SUMMARY:{uid}", times, *lines, "END:VEVENT"])


def calendar(*events):
    return "\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:test", *events, "END:VCALENDAR", ""])


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        pages = self.server.pages
        page = pages.get(f"{self.command} {self.path}", (404, {}, ""))
        status, headers, text = page(self.headers) if callable(page) else page
        self.send_response(status)
        for name, value in {"Content-Length": len(text.encode()), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(text.encode())

    do_GET = do_PROPFIND = do_REPORT = answer

    def log_message(self, *_):
        pass


@contextmanager
def calendar_server(tls=None):
    """Set `pages["GET /path"] = status, headers, text`, or a function of the headers. Read `requests`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.pages, server.requests, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
