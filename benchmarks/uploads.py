"""Cuts a large upload off halfway and resumes it, against a real `precedent serve`. Linux only.

python -m benchmarks.uploads [--megabytes 5120], with twice that much room in the temporary folder.
"""

import argparse
import hashlib
import os
import random
import re
import socket
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx

from benchmarks.server import PRECEDENT

MIB = 1 << 20
NOISE = random.Random(7).randbytes(MIB)
HEADERS = {"Tus-Resumable": "1.0.0", "Content-Type": "application/offset+octet-stream"}


class Resumed(NamedTuple):
    snapshot: str
    resumed_at: int
    grown_bytes: int
    """How far the server's peak memory rose above what it held at the start."""
    send_seconds: float
    answer_seconds: float
    """From the last byte to the answer."""
    assemble_seconds: float


def blocks(start: int, end: int) -> Iterator[bytes]:
    """Of an endless file in which no two megabytes are the same."""
    for number in range(start // MIB, -(-end // MIB)):
        yield (b"%16d" % number + NOISE[16:])[max(start - number * MIB, 0) : end - number * MIB]


def cut_and_resume(url: str, token: str, pid: int, size: int) -> Resumed:
    """One request for the whole file, whose connection closes halfway, and one for the rest."""
    headers, last_byte = HEADERS | {"Authorization": f"Bearer {token}"}, 0.0

    def rest() -> Iterator[bytes]:
        nonlocal last_byte
        yield from blocks(offset, size)
        last_byte = time.monotonic()

    with httpx.Client(base_url=url, headers=headers, timeout=600, trust_env=False) as client:
        address = client.post("/api/v1/uploads", headers={"Upload-Length": str(size)}).headers["Location"]
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # Resets the peak.
        held, start = _peak_bytes(pid), time.monotonic()
        _cut_off(httpx.URL(url), address, headers, size)
        offset = int(client.head(address).headers["Upload-Offset"])
        position = {"Upload-Offset": str(offset), "Content-Length": str(size - offset)}
        client.patch(address, headers=position, content=rest()).raise_for_status()
        answered = time.monotonic()
        while (upload := client.get(address).json())["status"] == "assembling":
            time.sleep(0.2)
        if upload["status"] != "done":
            raise RuntimeError(upload)
    seconds = last_byte - start, answered - last_byte, time.monotonic() - answered
    return Resumed(upload["snapshot"], offset, _peak_bytes(pid) - held, *seconds)


def is_intact(data: Path, size: int) -> bool:
    """Whether the server's one snapshot has the digest of what was sent."""
    digest = hashlib.sha256(b"\n")
    for block in blocks(0, size):
        digest.update(block)
    with closing(sqlite3.connect(data / "precedent.sqlite3", timeout=60)) as database:
        return bool(database.execute("SELECT 1 FROM kb_snapshotrow WHERE digest = ?", [digest.hexdigest()]).fetchall())


def _cut_off(url: httpx.URL, address: str, headers: dict[str, str], size: int) -> None:
    fields = headers | {"Host": url.host, "Upload-Offset": "0", "Content-Length": str(size)}
    lines = [f"PATCH {address} HTTP/1.1", *map(": ".join, fields.items()), "", ""]
    with socket.create_connection((url.host, url.port)) as connection:
        connection.sendall("\r\n".join(lines).encode())
        for block in blocks(0, size // 2):
            connection.sendall(block)
        connection.shutdown(socket.SHUT_WR)
        connection.recv(1)  # By now the server has stored what it is going to.


def _peak_bytes(pid: int) -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) << 10


def _plain_write(path: Path, size: int) -> float:
    start = time.monotonic()
    with path.open("wb") as file:
        file.writelines(blocks(0, size))
        file.flush()
        os.fsync(file.fileno())
    seconds = time.monotonic() - start
    path.unlink()
    return seconds


def measure(size: int) -> None:
    with TemporaryDirectory(prefix="precedent-benchmark-") as folder:
        plain = _plain_write(Path(folder, "plain"), size)
        env = {name: value for name, value in os.environ.items() if not name.startswith("PRECEDENT_")}
        env["PRECEDENT_DATA"] = folder
        token = subprocess.check_output([PRECEDENT, "token", "create", "benchmark"], env=env, text=True).strip()
        command: list[str | Path] = [PRECEDENT, "serve", "--port", "0", "--no-starter-pack"]
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                [url] = re.findall(r"http://127\.0\.0\.1:\d+", server.stdout.readline())
                done = cut_and_resume(url, token, server.pid, size)
                peak = _peak_bytes(server.pid)
            finally:
                server.terminate()
        if not is_intact(Path(folder), size):
            raise RuntimeError("The snapshot is not what was sent.")
    print(
        f"{size / MIB:,.0f} MiB, resumed at {done.resumed_at / size:.1%}: the server grew by"
        f" {done.grown_bytes / MIB:.0f} MiB to {peak / MIB:.0f} MiB; sent in {done.send_seconds:.1f} s"
        f" ({done.send_seconds / plain:.1f} times a plain write and fsync); answered {done.answer_seconds:.2f} s"
        f" after the last byte; a snapshot {done.assemble_seconds:.1f} s later"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=5120)
    largest = parser.parse_args().megabytes * MIB
    measure(largest // 10)
    measure(largest)
