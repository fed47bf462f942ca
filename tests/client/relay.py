"""A bad network between the client and a real server."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

LOSE_REQUEST, LOSE_REPLY = "lose the request", "lose the reply"


class Relay(ThreadingHTTPServer):
    """Each POST meets the next of `faults`: a loss, or (status, headers). `down` loses all."""

    def __init__(self, target: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.target = target
        self.http = httpx.Client(trust_env=False, verify=False, timeout=120)
        self.faults: list = []
        self.down = False
        self.keys_seen: list[str | None] = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_close(self) -> None:
        self.shutdown()
        self.http.close()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Relay

    def do_POST(self) -> None:
        self._relay(self.server.faults.pop(0) if self.server.faults else None)

    def do_GET(self) -> None:
        self._relay(None)

    def log_message(self, *_) -> None:
        pass

    def _relay(self, fault) -> None:
        relay, body = self.server, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        relay.keys_seen.append(self.headers.get("Authorization"))
        if relay.down or fault == LOSE_REQUEST:
            return
        if isinstance(fault, tuple):
            self._answer(*fault, b"<html>Not now</html>")
            return
        url = relay.target + httpx.URL(self.path).raw_path.decode()
        reply = relay.http.request(self.command, url, content=body, headers=dict(self.headers))
        if fault != LOSE_REPLY:
            self._answer(reply.status_code, {}, reply.content)

    def _answer(self, status: int, headers: dict[str, str], body: bytes) -> None:
        self.send_response(status)
        for name, value in {**headers, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
