"""Requests that end in time, however slowly the other side answers."""

import socket
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import httpx

from ingest.outbound.addresses import is_loopback

_certificates = cache(httpx.create_ssl_context)


class Client:
    """For one host, and one request at a time. It follows no redirect."""

    def __init__(self, host: httpx.URL, headers: Mapping[str, str], timeout: httpx.Timeout) -> None:
        self._client = httpx.Client(
            headers={"User-Agent": "Precedent", **headers},
            timeout=timeout,
            verify=_certificates(),
            # HTTPS_PROXY and NO_PROXY apply. A proxy would read what is meant for loopback.
            trust_env=not is_loopback(host),
        )
        self._socket = socket.socket()
        self._is_late = False

    def close(self) -> None:
        self._client.close()
        self._socket.close()

    @contextmanager
    def request(self, method: str, url: httpx.URL, *, seconds: float, body: bytes = b"") -> Iterator[httpx.Response]:
        """The response, with its body unread. Raises httpx's errors, and a timeout if the block outlasts `seconds`.

        httpx's own timeouts start again with each byte, so a timer hangs up.
        """
        self._is_late = False
        timer = threading.Timer(seconds, self._hang_up)
        timer.daemon = True
        timer.start()
        try:
            with self._client.stream(method, url, content=body or None, extensions={"trace": self._watch}) as response:
                yield response
        except httpx.HTTPError:
            if not self._is_late:
                raise
        finally:
            timer.cancel()
        # Without an error too: a body that has no stated length seems to end where it was cut.
        if self._is_late:
            raise httpx.ReadTimeout("")

    def _watch(self, step: str, details: dict[str, Any]) -> None:
        if step.endswith(".connect_tcp.complete"):
            self._socket.close()
            # A copy, since TLS takes the original over.
            self._socket = details["return_value"].get_extra_info("socket").dup()
            if self._is_late:
                self._hang_up()

    def _hang_up(self) -> None:
        self._is_late = True
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
