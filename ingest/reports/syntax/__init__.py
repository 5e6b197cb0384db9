"""JSON, XML, CSV and HTML, with no knowledge of any tracker's fields. Exports are cut into records as they stream."""

from ingest.unpacking.limits import DEFAULT_LIMITS

LONGEST_RECORD = DEFAULT_LIMITS.document_bytes
DAMAGED = "is damaged or cut short"
