"""Separates errors that the user can fix from bugs, which get a traceback."""


class UserError(Exception):
    """The message says what is wrong and what to do. The command line prints it and exits."""
