"""What `scripts/contract` runs."""

import os
import sys
from tempfile import TemporaryDirectory

import django

from precedent import environment
from tests.contract.contracts import CONTRACTS, rewrite

with TemporaryDirectory() as data:
    # A contract must not depend on the settings of whoever writes it.
    for name in [name for name in os.environ if name.startswith("PRECEDENT_")]:
        del os.environ[name]
    os.environ["PRECEDENT_DATA"] = data
    environment.prepare()
    django.setup()
    if breaks := rewrite(CONTRACTS):
        sys.exit("\n".join(["Nothing was written, since these changes would break a program:", *breaks]))
