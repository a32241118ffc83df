"""The package's one exception."""


class ColieeError(ValueError):
    """Bad input or a bad request. The message names the cause and what to do next."""
