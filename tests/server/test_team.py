import gzip
import json
import os
import signal
from contextlib import ExitStack

import httpx
import pytest
import redis
from prometheus_client.parser import text_string_to_metric_families

from tests.support.samples import LEDGER, TURBINE, log, pack
from tests.support.servers import precedent
from tests.support.services import wait_for
from tests.support.team import Team


@pytest.fixture(scope="module")
def team(postgres_url, redis_server, tmp_path_factory):
    with ExitStack() as running:
        team = Team(tmp_path_factory.mktemp("team"), postgres_url, running, PRECEDENT_JOB_LEASE_SECONDS="5")
        assert "precedent migrate" in precedent(team.env, "rebuild").stderr
        assert not team.is_healthy("beat")
        team.start_redis()
        assert team.start("migrate").wait(120) == 0
        for service in ("web", "worker", "beat"):
            team.start(service)
        wait_for(lambda: team.is_healthy("web"))
        team.server.upload("/api/v1/reports", "pack.yaml", pack())
        yield team


def test_the_services_take_an_upload_to_its_match_and_rematch_it(team):
    snapshot = team.upload(log(LEDGER, TURBINE))
    assert team.server.matched_keys(snapshot) == ["KB-ledger"]
    team.server.upload("/api/v1/reports", "pack.yaml", pack("KB-turbine", TURBINE))
    assert team.server.matched_keys(snapshot) == ["KB-ledger", "KB-turbine"]
    assert team.server.get("/api/v1/issues?q=skipRange")["results"][0]["key"] == "BZ-1772743"
    assert team.server.run("user", "create", "ana", "--role", "admin").startswith(f"{team.server.url}/sign-in/link/")
    assert team.is_healthy("worker")
    assert team.is_healthy("beat")
    with redis.Redis("127.0.0.1", team.redis_port) as broker:
        assert broker.config_get("appendonly", "maxmemory-policy") == {
            "appendonly": "yes",
            "maxmemory-policy": "noeviction",
        }


def test_one_request_id_leads_from_the_response_through_the_logs_of_web_and_worker(team):
    headers = {"Authorization": f"Bearer {team.server.token}"}
    sent = httpx.post(f"{team.server.url}/api/v1/snapshots", files={"file": log("traced")}, headers=headers)
    identifier = sent.headers["X-Request-ID"]

    def logged(service):
        lines = (team.folder / f"{service}.log").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if identifier in line]

    [request], [job] = logged("web"), wait_for(lambda: logged("worker"))
    assert (request["route"], request["status"], request["actor"]) == ("/api/v1/snapshots", 202, "token:tests")
    assert (job["request_id"], job["level"], job["attempt"]) == (identifier, "INFO", 1)


def test_any_web_process_counts_the_requests_of_all(team):
    for _ in range(20):
        httpx.get(f"{team.server.url}/sign-in")
    headers = {"Authorization": f"Bearer {team.env['PRECEDENT_METRICS_TOKEN']}"}
    for _ in range(5):
        families = text_string_to_metric_families(httpx.get(f"{team.server.url}/metrics", headers=headers).text)
        counts = [one for family in families for one in family.samples if one.name.endswith("seconds_count")]
        assert [one.value for one in counts if one.labels["route"] == "/sign-in"] == [20]


def test_an_upload_outlives_a_worker_killed_in_mid_scan(team):
    snapshot = team.upload(gzip.compress(log(LEDGER) * 100_000) * 10)
    wait_for(lambda: team.server.get(f"/api/v1/snapshots/{snapshot}")["status"] == "running")
    os.killpg(team.processes["worker"].pid, signal.SIGKILL)
    team.start("worker")
    assert team.server.matched_keys(snapshot) == ["KB-ledger"]
    assert list((team.folder / "data/tmp").iterdir()) == []
    team.server.run("rebuild", "--check")


def test_an_upload_is_accepted_while_redis_is_down_and_analysed_when_it_is_back(team):
    team.processes["redis"].kill()
    team.processes["redis"].wait()
    snapshot = team.upload(log("while the broker is away", LEDGER))
    assert team.server.get("/readyz") == {"status": "degraded", "failing": ["broker"]}
    team.start_redis()
    assert team.server.matched_keys(snapshot) == ["KB-ledger"]
