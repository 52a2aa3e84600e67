"""Which files a check starts from, by its arguments and its runner's own settings. One module for each ecosystem."""
