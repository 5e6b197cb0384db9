import json
import os
import subprocess
from zipfile import ZipFile

import psycopg

from tests.support.forks import precedent
from tests.support.samples import LEDGER, log, pack, report
from tests.support.servers import SCRIPTS, environment


def members(path):
    """With each row parsed, since PostgreSQL reorders the keys of JSON."""
    with ZipFile(path) as archive:
        return {
            name: list(map(json.loads, archive.open(name))) if name.startswith("tables/") else archive.read(name)
            for name in archive.namelist()
            if name != "manifest.json"
        }


def succeeds(env, *arguments):
    done = precedent(env, *arguments)
    assert done.returncode == 0, done.stderr


def test_a_laptops_data_moves_to_postgresql_and_back_whole(serve, serving, postgres_url, tmp_path):
    laptop = serve("--no-starter-pack")
    laptop.upload("/api/v1/reports", "pack.yaml", pack(title="Ledger \u00e9\U0001f600"))
    snapshot = laptop.analysed(laptop.upload("/api/v1/snapshots", "operator.log", log(LEDGER))[1]["id"])["id"]
    routes = ["events", "issues", f"snapshots/{snapshot}/result", f"snapshots/{snapshot}/lines?path=operator.log"]
    before = [laptop.get(f"/api/v1/{route}") for route in routes]
    laptop.run("backup", tmp_path / "laptop.zip")
    assert (tmp_path / "laptop.zip").stat().st_mode & 0o777 == 0o600

    with psycopg.connect(postgres_url, autocommit=True) as server:
        server.execute("CREATE DATABASE moved")
    team = environment(
        tmp_path / "team",
        PRECEDENT_DATABASE_URL=postgres_url.rpartition("/")[0] + "/moved",
        PRECEDENT_SECRET_KEY=os.urandom(24).hex(),
        PRECEDENT_BROKER_URL="memory://localhost",
    )
    succeeds(team, "restore", tmp_path / "laptop.zip")
    piped = subprocess.run([SCRIPTS / "precedent", "backup", "-"], env=team, capture_output=True, check=True)
    (tmp_path / "team.zip").write_bytes(piped.stdout)
    assert members(tmp_path / "team.zip") == members(tmp_path / "laptop.zip")
    (tmp_path / "bug.txt").write_bytes(report(bug=77))
    succeeds(team, "import", tmp_path / "bug.txt")
    succeeds(team, "rebuild", "--check")

    succeeds(environment(tmp_path / "again/data"), "restore", tmp_path / "team.zip")
    with serving(tmp_path / "again", "--no-starter-pack") as again:
        again.token = laptop.token
        assert [again.get(f"/api/v1/{route}") for route in routes] == before
