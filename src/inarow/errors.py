"""The one error that users are meant to read."""


class InputError(ValueError):
    """Bad input. Commands print the message alone and exit with status 2."""
