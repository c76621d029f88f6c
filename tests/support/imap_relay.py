"""Stands before a real IMAP server, and gives answers of its own to some commands."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class _Relay(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.behind)) as behind:
            threading.Thread(target=self.copy_back, args=(behind,), daemon=True).start()
            for line in self.rfile:
                self.server.commands.append(line.decode())
                if (answer := self.server.answer(line.decode())) is None:
                    behind.sendall(line)
                elif answer:
                    self.wfile.write(line.split()[0] + f" {answer}\r\n".encode())
            behind.shutdown(socket.SHUT_RDWR)

    def copy_back(self, behind):
        with suppress(OSError, ValueError):
            while data := behind.recv(65_536):
                self.wfile.write(data)


@contextmanager
def imap_relay(account):
    """Set `answer` to a function of a command's line. None passes it on, and "" leaves it unanswered."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Relay) as relay:
        relay.daemon_threads, relay.behind = True, account.server.port
        relay.commands, relay.answer = [], lambda line: None
        relay.url = f"imap://{account.user}@127.0.0.1:{relay.server_address[1]}"
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
