"""Reading and changing users' files safely, whichever client they belong to.

To change a file, open it with `JsonFile` or `EnvFile`, which write into `Drafts`. Nothing reaches the disk until the
caller makes the drafted changes, with `write_atomically`.

Import nothing here: every command loads this package for `places`, and `supervisor status` must start quickly.
"""
