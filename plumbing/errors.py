"""Separates mistakes that a person can mend from bugs, which deserve a traceback."""


class UserError(Exception):
    """The message says what is wrong and what to do. The command line prints it and exits."""
