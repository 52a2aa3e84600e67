class UserError(Exception):
    """A fault that the user can mend. Its message names the file, the cause and the mend."""
