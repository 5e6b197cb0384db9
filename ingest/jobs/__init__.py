"""Background work: a module for each kind of job, and what they share. `ingest.worker` runs them."""
