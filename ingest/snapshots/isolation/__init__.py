"""Reads snapshots in other processes, so that no upload can hang a worker or take its memory.

An analyst compiles its signatures once, and forks a child for each request. A request comes with a leash: a socket on
whose closing the analyst kills the child's process group, and answers with its status.
"""

import os
import selectors
import signal
import socket
import subprocess
import sys
import time
import weakref
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from ingest.snapshots.analysis import Progress, digest_of, failure, unfinished
from ingest.snapshots.isolation.requests import OUT_OF_MEMORY, WANTED, Allowance, Analysis, Request, Rescans
from ingest.unpacking.errors import LimitExceeded, presentable
from ingest.unpacking.limits import in_units
from matcher.results import Result

HEARTBEAT_SECONDS = 0.1
KILL_SECONDS = 2
# Native code that is refused memory aborts, and says so in its own words.
OUT_OF_MEMORY_SIGNS = (
    b"MemoryError",
    b"memory allocation",
    b"bad_alloc",
    b"allocate memory",
    b"start new thread",
    b"PyObject pointer is null",
)
# The analyst parses what strangers send, and has no use for the server's secrets.
INHERITED = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "LD_LIBRARY_PATH", "PYTHONHOME")


Fetch = Callable[[Path], None]


class AnalystLost(Exception):
    """It died in the course of a request, which says nothing about the snapshot."""


class Analyst:
    """Any number of threads may use it at once. Its process ends when it is dropped, or when this process ends.

    `progress` is called ten times a second, and an exception from it kills the child.
    """

    def __init__(self, issues: Iterable[str] = ()) -> None:
        """Takes each issue as JSON, and returns while they are being compiled."""
        self._requests, theirs = socket.socketpair()
        with theirs, TemporaryFile() as library:
            library.writelines(f"{issue}\n".encode() for issue in issues)
            library.seek(0)
            self.process = launch(theirs, library)
        weakref.finalize(self, _dismiss, self.process, self._requests)

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def analyse(self, analysis: Analysis, allowance: Allowance, progress: Progress) -> Result:
        try:
            with closing(self._ask(Request(work=analysis, allowance=allowance), progress)) as results:
                return next(results)
        except _Stopped as stop:
            return failure(str(stop))
        finally:
            for path in (analysis.keep, digest_of(analysis.keep)) if analysis.keep else ():
                unfinished(path).unlink(missing_ok=True)

    def rescan(
        self, rescans: Rescans, allowance: Allowance, progress: Progress, fetch: Fetch | None = None
    ) -> Generator[Result, None, None]:
        """A result for each snapshot, in order. One that stops the child fails, and another child takes the rest.

        `fetch` is given each path that the child needs and does not find.
        """
        left = list(rescans.snapshots)
        while left:
            request = Request(work=Rescans(issues=rescans.issues, snapshots=left), allowance=allowance)
            try:
                with closing(self._ask(request, progress, fetch)) as results:
                    while left:
                        del left[0]
                        yield next(results)
            except _Stopped as stop:
                yield failure(str(stop))

    def _ask(self, request: Request, progress: Progress, fetch: Fetch | None = None) -> Generator[Result, None, None]:
        """Raises _Stopped once the child has no more to give."""
        with ExitStack() as stack:
            question, errors = stack.enter_context(TemporaryFile()), stack.enter_context(TemporaryFile())
            question.write(request.model_dump_json().encode())
            question.seek(0)
            leash, their_leash = map(stack.enter_context, socket.socketpair())
            answers, their_answers = map(stack.enter_context, socket.socketpair())
            with their_leash, their_answers:
                files = [file.fileno() for file in (their_leash, question, their_answers, errors)]
                try:
                    socket.send_fds(self._requests, [request.allowance.memory_bytes.to_bytes(8)], files)
                except ConnectionError as error:
                    raise AnalystLost from error
            try:
                yield from _listen(answers, progress, fetch, request.allowance.seconds)
            except Exception:
                # Wait, so that the child writes nothing once its files are removed.
                _pull(leash, KILL_SECONDS)
                raise
            if (status := _pull(leash, request.allowance.seconds)) is None:
                raise AnalystLost
            raise _Stopped(_cause_of_death(status, errors, request.allowance.memory_bytes))


class _Stopped(Exception):
    """The message is for users."""


def launch(requests: socket.socket, library: IO[bytes]) -> subprocess.Popen[bytes]:
    # Not multiprocessing, which the daemonic child of a Celery worker may not use.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "ingest.snapshots.isolation.supervisor", str(requests.fileno()), str(os.getpid())],
        stdin=library,
        stdout=subprocess.DEVNULL,
        pass_fds=[requests.fileno()],
        env=_env(),
        # It must outlast a signal to the worker's group, to end its children.
        process_group=0,
    )


def _env() -> dict[str, str]:
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    return inherited | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}


def _dismiss(process: subprocess.Popen[bytes], requests: socket.socket) -> None:
    requests.close()
    process.kill()
    process.wait()


def _listen(answers: socket.socket, progress: Progress, fetch: Fetch | None, seconds: float) -> Iterator[Result]:
    """The child writes a line for each fraction done, each file that it waits for, and each result."""
    deadline, beat_due, fraction, received = time.monotonic() + seconds, 0.0, 0.0, b""
    with selectors.DefaultSelector() as selector:
        selector.register(answers, selectors.EVENT_READ)
        while (now := time.monotonic()) < deadline:
            if now >= beat_due:
                beat_due = now + HEARTBEAT_SECONDS
                progress(fraction)
            if not selector.select(min(beat_due, deadline) - now):
                continue
            if not (data := answers.recv(1 << 20)):
                return
            *lines, received = (received + data).split(b"\n")
            for line in lines:
                if line.startswith(b"{"):
                    yield Result.model_validate_json(line)
                    deadline, fraction = time.monotonic() + seconds, 0.0
                elif line.startswith(WANTED.encode()):
                    started = time.monotonic()
                    if fetch:
                        fetch(Path(line.decode().removeprefix(WANTED)))
                    deadline += time.monotonic() - started
                    with suppress(ConnectionError):
                        answers.send(b"\n")
                else:
                    fraction = float(line)
    raise _Stopped(str(LimitExceeded("seconds", f"{seconds:g} s")))


def _pull(leash: socket.socket, seconds: float) -> int | None:
    """Have the child killed, and give its status. None if the analyst does not answer."""
    leash.settimeout(seconds)
    with suppress(OSError):
        leash.shutdown(socket.SHUT_WR)
    try:
        return int(leash.recv(16))
    except (OSError, ValueError):
        return None


def _cause_of_death(status: int, errors: IO[bytes], memory_bytes: int) -> str:
    errors.seek(max(0, errors.seek(0, os.SEEK_END) - (1 << 16)))
    last_words = errors.read()
    if status == OUT_OF_MEMORY or any(sign in last_words for sign in OUT_OF_MEMORY_SIGNS):
        return str(LimitExceeded("memory_bytes", in_units(memory_bytes)))
    if status == -signal.SIGKILL:
        return "The analysis was killed, most likely because the machine ran out of memory."
    if status < 0:
        return f"The analysis crashed ({signal.strsignal(-status)})."
    # The child's own last line names the error without quoting the snapshot.
    last_line = last_words.decode(errors="replace").strip().rpartition("\n")[2]
    return f"The analysis stopped on an error: {presentable(last_line, 200)}"
