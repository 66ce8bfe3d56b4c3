"""As much of a WebSocket client (RFC 6455) as it takes to exchange text with a local browser."""

import base64
import os
import socket

LAST_FRAME, MASKED = 0x80, 0x80
CONTINUATION, TEXT = 0, 1
# A length of 126 or 127 says that the real one follows, in this many bytes.
LONG_LENGTHS = {126: 2, 127: 8}


class WebSocket:
    def __init__(self, port: int, path: str, timeout: float) -> None:
        self._socket = socket.create_connection(("127.0.0.1", port), timeout)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._incoming = self._socket.makefile("rb")
        request = [
            f"GET {path} HTTP/1.1",
            f"Host: 127.0.0.1:{port}",
            "Connection: Upgrade",
            "Upgrade: websocket",
            "Sec-WebSocket-Version: 13",
            f"Sec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}",
        ]
        self._socket.sendall("\r\n".join([*request, "", ""]).encode())
        if b" 101 " not in (status := self._incoming.readline()):
            raise ConnectionError(status)
        while self._incoming.readline().strip():
            pass

    def close(self) -> None:
        self._incoming.close()
        self._socket.close()

    def send(self, text: str) -> None:
        payload = text.encode()
        short = min(len(payload), 126) if len(payload) < 1 << 16 else 127
        length = len(payload).to_bytes(LONG_LENGTHS[short], "big") if short in LONG_LENGTHS else b""
        mask = os.urandom(4)
        masked = bytes(byte ^ mask[at % 4] for at, byte in enumerate(payload))
        self._socket.sendall(bytes([LAST_FRAME | TEXT, MASKED | short]) + length + mask + masked)

    def receive(self) -> str:
        payload = b""
        while True:
            kind, length = self._read(2)
            if length in LONG_LENGTHS:
                length = int.from_bytes(self._read(LONG_LENGTHS[length]), "big")
            if kind & ~LAST_FRAME not in (CONTINUATION, TEXT):
                raise EOFError("the browser has closed the connection")
            payload += self._read(length)
            if kind & LAST_FRAME:
                return payload.decode()

    def _read(self, count: int) -> bytes:
        if len(read := self._incoming.read(count)) < count:
            raise EOFError("the browser has ended")
        return read
