"""Holds the figures of docs/measurements.md, less a case or two, so that a change cannot quietly lower them."""

import pytest

from benchmarks.accuracy import PUBLIC, cases_in, healthy_gathers, is_alarm, matches_when_left_out, score, write_cases


def holds(corpus, *arguments):
    done = score(corpus.parent, *arguments)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_five_reports_are_read_and_found(corpus):
    holds(corpus, "five")


def test_the_corpus_faults_are_found_and_their_lookalikes_are_not(corpus):
    holds(corpus, "matching", "--found", 0.87, "--listed", 0.97, "--fooled", 0.07, "--confused", 0.03)


@pytest.mark.parametrize(
    ("name", "found", "listed", "fooled"), [("tuning", 0.85, 0.96, 0.06), ("held-out", 0.79, 0.9, 0.2)]
)
def test_the_public_faults_are_found_and_their_lookalikes_are_not(corpus, tmp_path, name, found, listed, fooled):
    faults = write_cases(cases_in(*sorted(PUBLIC.glob(f"*-{name}.jsonl"))), tmp_path / "faults.jsonl")
    holds(corpus, "matching", "--faults", faults, "--found", found, "--listed", listed, "--fooled", fooled)


def test_faults_are_found_inside_a_must_gather_that_alone_stays_quiet(corpus):
    holds(corpus, "haystack")


def test_a_healthy_cluster_that_the_baseline_never_saw_raises_no_alarm(corpus):
    """The largest says most that the others do not. The benchmark leaves out each in turn."""
    largest = healthy_gathers(corpus.parent)[0]
    matches = matches_when_left_out(largest, corpus.parent, cases_in(corpus / "faults.jsonl"))
    assert matches
    assert not list(filter(is_alarm, matches))


def test_workarounds_and_fixes_are_read_from_the_corpus_threads(corpus):
    holds(corpus, "extraction", "--right", 0.93)
