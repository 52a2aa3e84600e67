"""One module a format of coverage reports. Most have `read`, and `is_its_start` to know a file by its first lines."""
