"""The addresses of trackers and of their bugs."""

from httpx import URL

from ingest.outbound import addresses
from ingest.trackers.errors import TrackerError


def parse(text: str) -> URL:
    try:
        return addresses.parse(text, "https://bugs.example.com")
    except addresses.BadAddress as error:
        raise TrackerError(str(error)) from None


def site(text: str) -> URL:
    """A tracker's address: a host, and perhaps the folder that it is served under."""
    url = parse(text)
    if url.query or url.fragment:
        raise TrackerError("The address must be the tracker's front page, with no ? or # in it.")
    return URL(str(url).rstrip("/?#"))


def path_under(address: URL, url: URL) -> str:
    """The rest of a URL's path after the address, or nothing if it is somewhere else. Old links often say http."""
    folder = address.path.rstrip("/")
    if url.netloc != address.netloc or not url.path.startswith(f"{folder}/"):
        return ""
    return url.path.removeprefix(folder)
