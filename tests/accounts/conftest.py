import pytest


@pytest.fixture
def audit(caplog):
    """`audit()` gives the audit lines since it was last called."""
    caplog.set_level("INFO", "kb.audit")

    def lines():
        found = [record.getMessage() for record in caplog.records if record.name == "kb.audit"]
        caplog.clear()
        return found

    return lines
