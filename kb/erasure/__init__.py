"""Erasing snapshots and reports from the tables. `ingest.erasure` calls this, and sees to the files."""
