"""Sends what `kb.webhooks` has queued, to the hosts that the operator allows."""
