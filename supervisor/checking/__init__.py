"""Running the checks that a work tree owes."""
