"""What helps a person to write and judge signatures: drafts, checks, backtests, differences and feedback."""
