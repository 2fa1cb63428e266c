"""Failures that the user can put right."""


class CommandError(Exception):
    """Shown as one line on stderr, with a nonzero exit. Says what was wrong and what to do."""
