"""What programs may rely on. Each contract is a JSON file in contract/, which `scripts/contract` rewrites."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.contract import openapi

FOLDER = Path(__file__).parents[2] / "contract"


@dataclass(frozen=True)
class Contract:
    name: str
    describe: Callable[[], object]
    """Gives the present state, as JSON values. Django is set up by then."""
    compare: Callable[[object, object], list[str]]
    """Takes the committed state and the present one, and gives a sentence for each break."""

    def text(self):
        return json.dumps(self.describe(), indent=1, ensure_ascii=False) + "\n"

    def breaks(self, folder=FOLDER):
        return self.compare(json.loads((folder / self.name).read_text()), json.loads(self.text()))


def rest_api():
    from api.schema import described

    return described()


CONTRACTS = [
    Contract("openapi.json", rest_api, openapi.breaks),
]


def rewrite(contracts, folder=FOLDER):
    """Returns the breaks. If there is one, nothing is written."""
    existing = [contract for contract in contracts if (folder / contract.name).exists()]
    found = [f"{contract.name}: {each}" for contract in existing for each in contract.breaks(folder)]
    folder.mkdir(exist_ok=True)
    for contract in [] if found else contracts:
        (folder / contract.name).write_text(contract.text())
    return found
