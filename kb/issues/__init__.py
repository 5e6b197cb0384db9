"""The rules of issues and their signatures, which commands, projections and queries share."""
