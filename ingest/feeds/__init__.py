"""Reads the public feeds from checkouts and archives, without Django. docs/sources.md says what they hold."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ingest.feeds import files, graph_data, runbooks
from matcher.feeds import Feeds

NOT_A_FEED = "it is not a checkout or an archive of cincinnati-graph-data or openshift/runbooks"


@dataclass
class FeedReader:
    """Gathers feeds. Of two of one kind, the later counts."""

    feeds: Feeds = field(default_factory=Feeds)
    errors: list[str] = field(default_factory=list)
    """Why a feed, or a file of one, was left out."""

    def __len__(self) -> int:
        return sum(bool(part) for _, part in self.feeds)

    def read_archive(self, data: bytes, source: str) -> bool:
        """False if it is no feed."""
        return self._read(files.in_archive(data), source)

    def read_checkouts(self, path: Path) -> list[Path]:
        """The checkouts at or under this path."""
        return [root for root in files.candidates(path) if self._read(files.in_folder(root), str(root))]

    def _read(self, found: files.Files, source: str) -> bool:
        errors: list[str] = []
        parts = {
            "risks": graph_data.risks(found, errors),
            "releases": graph_data.releases(found, errors),
            "runbooks": runbooks.runbooks(found),
        }
        if not (errors or any(parts.values())):
            return False
        if found.losses:
            # A feed takes the place of the last, so half of one would make the other half's risks vanish.
            errors = [f"the feed is not whole, so none of it was used. {found.losses.warnings()[0]}"]
        else:
            self.feeds = self.feeds.model_copy(update={name: part for name, part in parts.items() if part})
        self.errors += [f"{source}: {error}" for error in errors]
        return True


def load_feeds(paths: Iterable[Path]) -> FeedReader:
    """Each path must be a feed, or a folder of them."""
    reader = FeedReader()
    for path in paths:
        try:
            found = bool(reader.read_checkouts(path))
            beside = [] if found else sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]
            archives = [file for file in beside if reader.read_archive(file.read_bytes(), str(file))]
            if not (found or archives):
                reader.errors.append(f"{path}: {NOT_A_FEED}")
        except OSError as error:
            reader.errors.append(f"{path}: {error.strerror}")
    return reader
