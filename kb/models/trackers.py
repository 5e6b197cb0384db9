"""Where reports are fetched from. An ordinary table: only the reports that come of it are in the log."""

from uuid import uuid4

from django.db import models


class Tracker(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    kind = models.CharField(max_length=32)
    url = models.TextField()
    query = models.TextField()
    token_variable = models.CharField(max_length=100, blank=True, help_text="A name. The token is never stored.")
    interval_minutes = models.PositiveIntegerField()
    paused = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    generation = models.PositiveIntegerField(default=0, help_text="Rises when the cursor is thrown away.")
    cursor = models.JSONField(default=dict)
    due_at = models.DateTimeField()
    held_until = models.DateTimeField(null=True, help_text="The end of the tracker's rate limit.")
    setbacks = models.PositiveIntegerField(default=0, help_text="Errors and waits since a page was last stored.")

    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    synced_at = models.DateTimeField(null=True, help_text="When a run last finished, be it an earlier one.")
    read = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(default=0)
    left_out = models.JSONField(default=list, help_text="Pairs of a bug's key and the reason, oldest first.")
    error = models.TextField(blank=True)
