"""The error that commands show to the user as a message, with no traceback."""


class UserError(Exception):
    """A fault that the user can mend. Its message names the file, the cause and the mend."""
