"""Reading and changing users' files safely."""
