"""Reads cluster snapshots in one streaming pass, without Django.

`analysis` drives the pass: `upload` yields text files, `layout` places each by its path, `parsing` makes documents of
it for the matcher, `survey` says what the snapshot was, and `stored` keeps it for `rescan`. On a server, all this runs
in `isolation`.
"""
