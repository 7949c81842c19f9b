"""The errors whose message is written for the user."""


class QuotemillError(Exception):
    """The job cannot go on. The message names the cause, so no traceback is shown."""


class UsageError(QuotemillError):
    """The command line asks for something that cannot be done."""
