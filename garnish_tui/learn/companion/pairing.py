"""Access to the companion: a browser trades a single-use token for a cookie."""

import secrets
import threading

_TOKEN_BYTES = 15  # With more, the link would wrap in the board's console.


class Pairing:
    def __init__(self) -> None:
        self.cookie = secrets.token_urlsafe(32)
        self._token: str | None = None
        self._lock = threading.Lock()

    def offer(self) -> str:
        """A fresh token, which replaces one that was never used."""
        with self._lock:
            self._token = secrets.token_urlsafe(_TOKEN_BYTES)
            return self._token

    def redeem(self, token: str) -> bool:
        with self._lock:
            if self._token is None or not _same(token, self._token):
                return False
            self._token = None
            return True

    def admits(self, cookie: str) -> bool:
        return _same(cookie, self.cookie)


def _same(given: str, secret: str) -> bool:
    # As bytes, because compare_digest raises on text that is not ASCII.
    return secrets.compare_digest(given.encode(), secret.encode())
