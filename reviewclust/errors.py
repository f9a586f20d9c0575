"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy, and is shown without a traceback.

    A message names a setting as Python callers know it, in backticks: "lower `folds`". The command line
    puts its flag in that place.
    """
