"""The evidence on commits, by content and over all sessions.

Theory of operation
-------------------

A session knows files by the digests of their contents, and a digest is the start of git's id for that content. So what
a commit holds can be looked up in the log, whoever made the commit and however it was rebased.

1. `evidence.past` judges each content that a session's files ever had, by the rules of a stop. That is an **account**
   (`accounts`), and the `projection` stores them by digest. It reads the log through `stored_log`.
2. `ranges` asks git which files some commits change. `commits` sets aside those that owe nothing.
3. `files` finds the accounts of each other file in the `ledger`, which has only those of this repository. Where it
   finds none, it reads the `blobs`: only comments may have changed, or git may have converted the bytes. `moves` gives
   the file's earlier paths and contents, and `work_tree` the runs that saw it in sessions which never changed it.
4. `weighing` makes one of the `results` of a file's accounts, and of any receipt. `left_out` takes back what rests on
   changes that the commits lack, and `dependents` adds the packages that were left unchecked.

`commits.prove` is the way in. `receipts` keeps its answer in git, and `outgoing` asks it about a publication.
`rulings` reads the same log for what subagents have said of a pipeline's run.
"""
