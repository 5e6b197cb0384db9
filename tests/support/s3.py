"""A throwaway S3 server on loopback: SeaweedFS."""

import json
import os
import shutil
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.support.services import free_port, process, wait_for

BUCKET, ACCESS_KEY, SECRET_KEY = "precedent", "tests", os.urandom(16).hex()
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


def weed():
    return shutil.which("weed")


def variables(endpoint, bucket=BUCKET):
    given = {"ENDPOINT": endpoint, "BUCKET": bucket, "ACCESS_KEY": ACCESS_KEY, "SECRET_KEY": SECRET_KEY}
    return {f"PRECEDENT_S3_{name}": value for name, value in given.items()}


@contextmanager
def seaweedfs():
    """Yields the endpoint of a server with one empty bucket. In its first 15 seconds, a write may have to wait."""
    ports = {
        f"{part}.port{kind}": free_port() for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
    }
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    user = {"name": "tests", "credentials": [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}], "actions": ["Admin"]}
    with tempfile.TemporaryDirectory(prefix="precedent-s3-") as folder:
        Path(folder, "users.json").write_text(json.dumps({"identities": [user]}))
        options = ports | {
            "dir": folder,
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "master.peers": "none",
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 32,
            "volume.minFreeSpace": "100MiB",
            "filer.localSocket": "filer.sock",
            "s3": "true",
            "s3.config": "users.json",
            "s3.localSocket": "s3.sock",
            "s3.port.iceberg": 0,
        }
        command, log = [weed(), "server", *(f"-{name}={value}" for name, value in options.items())], Path(folder, "log")
        with process(command, log, cwd=folder) as server:
            try:
                config = Config(region_name="us-east-1", retries={"total_max_attempts": 1})
                client = boto3.Session(ACCESS_KEY, SECRET_KEY).client("s3", endpoint_url=endpoint, config=config)

                def has_bucket():
                    assert server.poll() is None, log.read_text()
                    with suppress(BotoCoreError, ClientError):
                        return client.create_bucket(Bucket=BUCKET)

                wait_for(has_bucket)
                yield endpoint
            finally:
                server.kill()  # Asked to stop, it lingers for ten seconds.
                for name in (name for name in ports if name.endswith("grpc")):  # No option moves these.
                    Path(f"/tmp/seaweedfs-{name.partition('.')[0]}-grpc-{ports[name]}.sock").unlink(missing_ok=True)
