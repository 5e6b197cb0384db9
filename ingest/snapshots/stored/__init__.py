"""What is stored of a snapshot: the kept copy with its catalogue, and the digest."""
