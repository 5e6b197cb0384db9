import hashlib

from kb.text import clean


def digest(secret: str) -> str:
    # The secrets are long and random, so a slow hash would add nothing.
    return hashlib.sha256(clean(secret).encode()).hexdigest()
