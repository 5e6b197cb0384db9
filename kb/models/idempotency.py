from django.db import models


class KeyedRequest(models.Model):
    """A POST that came with an Idempotency-Key. Nothing here can be read without that key."""

    id = models.CharField(primary_key=True, max_length=64, help_text="A keyed hash of the caller and the key.")
    fingerprint = models.CharField(max_length=64, help_text="A keyed hash of the request.")
    request_id = models.CharField(max_length=64)
    is_done = models.BooleanField(default=False)
    answer = models.BinaryField(null=True, default=b"", help_text="Encrypted. None after an erasure.")
    expires_at = models.DateTimeField(db_index=True)
