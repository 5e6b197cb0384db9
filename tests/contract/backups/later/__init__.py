"""The migrations of a later release: today's, and one more."""

import kb.migrations

__path__ = [*__path__, *kb.migrations.__path__]
