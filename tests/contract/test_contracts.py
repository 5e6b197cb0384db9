import json

import pytest

from tests.contract import shapes
from tests.contract.contracts import CONTRACTS, FOLDER, Contract, rewrite

each_contract = pytest.mark.parametrize("contract", CONTRACTS, ids=lambda contract: contract.name)


@each_contract
def test_nothing_that_was_promised_is_broken(contract):
    if breaks := contract.breaks():
        pytest.fail("\n".join([f"These changes break contract/{contract.name}:", *breaks]), pytrace=False)


@each_contract
def test_the_committed_file_is_up_to_date(contract):
    if (FOLDER / contract.name).read_text() != contract.text():
        pytest.fail(f"contract/{contract.name} is out of date. Run scripts/contract and commit it.", pytrace=False)


def test_rewriting_takes_a_new_file_and_a_harmless_change_and_after_a_break_writes_nothing(tmp_path):
    def rewritten(**limits):
        contracts = [
            Contract(name, lambda most=most: {"maximum": most}, lambda old, new: shapes.breaks(old, new, shapes.INPUT))
            for name, most in limits.items()
        ]
        return rewrite(contracts, tmp_path), [json.loads((tmp_path / name).read_text())["maximum"] for name in limits]

    assert rewritten(a=1, b=1) == ([], [1, 1])
    assert rewritten(a=2, b=1) == ([], [2, 1])
    assert rewritten(a=3, b=0) == (["b: value: `maximum` went from 1 to 0"], [2, 1])
