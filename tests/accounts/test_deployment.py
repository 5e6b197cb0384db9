import subprocess
import sys
from pathlib import Path

from tests.support.servers import environment

ROOT = Path(__file__).parents[2]
# The check, then plain requests as a probe, a browser and a proxy would make them. None needs the database.
PROGRAM = """
import runpy, sys
sys.argv = ["manage.py", "check", "--deploy", "--fail-level", "WARNING"]
runpy.run_path("manage.py", run_name="__main__")
from django.test import Client
client = Client(SERVER_NAME="localhost")
print(client.get("/healthz").status_code, client.get("/issues?q=a").url)
print(client.get("/issues", headers={"X-Forwarded-Proto": "https"}).url)
"""


def test_a_team_behind_tls_passes_the_deployment_check_with_nothing_silenced(tmp_path):
    team = environment(
        tmp_path,
        PRECEDENT_URL="https://precedent.example.com",
        PRECEDENT_SECRET_KEY="0123456789abcdef" * 4,
        PRECEDENT_DATABASE_URL=f"postgresql:///precedent?host={tmp_path}",
        PRECEDENT_BROKER_URL="memory://localhost",
    )
    done = subprocess.run([sys.executable, "-c", PROGRAM], cwd=ROOT, env=team, capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "System check identified no issues (0 silenced).",
        "200 https://precedent.example.com/issues?q=a",
        "/sign-in?next=/issues",
    ], done.stderr
