from itertools import count

import pytest

from ingest.packs import starter_pack
from ingest.snapshots.analysis import analyse
from ingest.snapshots.parsing import documents
from ingest.snapshots.upload import Upload
from ingest.unpacking.limits import DEFAULT_LIMITS, Budget
from ingest.unpacking.stream import Stream
from matcher.library import Library
from tests.snapshots.gathers import ISSUE


@pytest.fixture(scope="session")
def library():
    return Library([ISSUE, *starter_pack()])


@pytest.fixture(scope="session")
def on_disk(tmp_path_factory):
    """Writes bytes as a file, or a dict of them as a folder."""
    base, numbers = tmp_path_factory.mktemp("uploads"), count()

    def write(content, name="upload"):
        target = base / str(next(numbers)) / name
        for path, data in (content if isinstance(content, dict) else {"": content}).items():
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            (target / path).write_bytes(data)
        return target

    return write


@pytest.fixture(scope="session")
def scan(on_disk, library):
    return lambda content, **options: analyse(on_disk(content), library, **options)


@pytest.fixture(scope="session")
def read(on_disk):
    """The documents that a scan would be given."""

    def read(content, name=""):
        upload = Upload(on_disk(content), name, Budget(DEFAULT_LIMITS))
        return [
            document
            for place, text in upload.files()
            for document in documents(place, Stream(text), DEFAULT_LIMITS, upload.losses)
        ]

    return read
