"""What `scripts/setup` tells a newcomer. The Pythons are stand-ins, so nothing is downloaded."""

import shutil
import subprocess

import pytest

TOO_OLD = "exit 1"
WITHOUT_VENV = 'case "$*" in *ensurepip* | *venv*) exit 1 ;; esac'
WORKING = 'case "$*" in "-m venv"*) mkdir -p .venv/bin; cp "$0" .venv/bin/python ;; esac'
OFFLINE = f'{WORKING}; [ "$3" != install ]'


@pytest.fixture
def python(tmp_path):
    """`python(name, script)` puts one on the PATH."""

    def made(name, script):
        path = tmp_path / "my tools" / name
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path

    (tmp_path / "my tools").mkdir()
    return made


@pytest.fixture
def set_up(tmp_path, python, pytestconfig):
    checkout, tools = tmp_path / "my clone", tmp_path / "my tools"
    (checkout / "scripts").mkdir(parents=True)
    for name in ("scripts/setup", "pyproject.toml", "requirements.txt"):
        shutil.copy(pytestconfig.rootpath / name, checkout / name)
    for name in ("basename", "cat", "cksum", "cp", "dirname", "mkdir"):
        (tools / name).symlink_to(shutil.which(name))

    def run(**variables):
        done = subprocess.run([checkout / "scripts/setup"], env={"PATH": tools, **variables}, capture_output=True)
        return done.returncode, done.stderr.decode()

    return run


@pytest.mark.parametrize(("script", "advice"), [(TOO_OLD, "3.11 or newer"), (WITHOUT_VENV, "install python3-venv")])
def test_an_unfit_python_is_explained_and_passed_over_for_a_fit_one(set_up, python, script, advice):
    python("python3", script)
    status, said = set_up()
    assert status == 2
    assert advice in said

    python("python3.12", WORKING)
    assert set_up()[0] == 0


def test_the_python_that_is_named_is_the_only_one_tried(set_up, python):
    python("python3", WORKING)
    old = python("old python", TOO_OLD)
    assert set_up(PYTHON=old) == (2, f"Error: $PYTHON is {old}, which is not Python 3.11 or newer.\n")
    assert set_up(PYTHON=python("new python", WORKING))[0] == 0


def test_a_finished_install_is_not_repeated(set_up, python):
    python("python3", WORKING)
    assert "Installing" in set_up()[1]
    assert set_up() == (0, "")


def test_a_failed_install_is_tried_again(set_up, python):
    python("python3", OFFLINE)
    status, said = set_up()
    assert status == 2
    assert "The install failed" in said
    assert set_up() == (status, said)
