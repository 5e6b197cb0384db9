"""Analysts and commands, forked from a process that has done their imports. A fresh one takes seconds to start."""

import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory, TemporaryFile

from ingest.snapshots.isolation import supervisor as analyst
from precedent import cli

FORKS = multiprocessing.get_context("forkserver")
# None of these reads a setting or the environment as it is imported.
READERS = ["ingest.feeds", "ingest.packs", "ingest.reports", "ingest.trackers"]
LIBRARIES = ["celery.app", "django.db.migrations.executor", "django.core.management", "django.shortcuts", "psycopg"]
FORKS.set_forkserver_preload([__name__, "precedent.cli.database", *READERS, *LIBRARIES])


class Analyst:
    """Stands in for `isolation.launch` and the process that it gives. What runs in it is the real analyst."""

    def __init__(self, requests, library):
        self._process = FORKS.Process(target=_analyse, args=[requests, library.read()], daemon=True)
        self._process.start()
        self.pid, self.kill, self.wait = self._process.pid, self._process.kill, self._process.join

    def poll(self):
        return self._process.exitcode


def _analyse(requests, library):
    os.setpgid(0, 0)
    with TemporaryFile() as file:
        file.write(library)
        file.seek(0)
        os.dup2(file.fileno(), 0)
    sys.stdin = os.fdopen(0)
    analyst.main(requests.detach(), os.getppid())
    os._exit(0)


def precedent(env, *arguments):
    """Runs a `precedent` command to its end."""
    arguments = [*map(str, arguments)]
    with TemporaryDirectory() as folder:
        outputs = [Path(folder, "stdout"), Path(folder, "stderr")]
        process = FORKS.Process(target=_command, args=[env, arguments, outputs])
        process.start()
        process.join(120)
        process.kill()
        return CompletedProcess(arguments, process.exitcode, *(output.read_text() for output in outputs))


def _command(env, arguments, outputs):
    os.environ.clear()
    os.environ.update(env)
    for number, output in enumerate(outputs, 1):
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT), number)
    cli.main(arguments, "precedent")
