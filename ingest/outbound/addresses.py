"""Addresses, read by the parser that also makes the connection, so that the two cannot disagree on a host."""

import ipaddress
import re

from httpx import URL, InvalidURL

_HOST = re.compile(rb"[a-z0-9_.-]+|[0-9a-f:.]+")


class BadAddress(Exception):
    """The message does not quote the address, which may hold a secret."""


def parse(text: str, example: str) -> URL:
    try:
        url = URL(text.strip())
        sound = url.scheme in ("http", "https") and _HOST.fullmatch(url.raw_host) and url.host
    except (InvalidURL, ValueError):
        sound = False
    if not sound or not 0 <= (url.port or 0) < 2**16:
        raise BadAddress(f"This is not a web address. It should look like {example}.")
    if url.userinfo:
        raise BadAddress("An address must not hold a user name or password.")
    return url


def origin(url: URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def is_loopback(url: URL) -> bool:
    try:
        return ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"
