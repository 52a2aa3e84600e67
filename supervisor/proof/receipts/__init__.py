"""Receipts: the evidence on a commit's files, kept in a git note so that a machine with no log can read it.

A note hangs on the hash of a tree, not of a commit. So it outlives a new message, and a squash that leaves the same
files. Each of its entries names one content of one file, and counts for nothing else. That is why the receipts of all
the commits of a range can be read together, and why one still counts in the merge commit that CI makes of a branch.

    format    what a note holds, and the reading of one that anybody may have written
    privacy   what must not leave the machine
    notes     reading and writing the notes in git
    issuing   which files a new receipt covers
"""
