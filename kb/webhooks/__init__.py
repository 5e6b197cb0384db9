"""Webhooks, their queue and their messages. `ingest.webhooks` checks addresses and does the sending."""
