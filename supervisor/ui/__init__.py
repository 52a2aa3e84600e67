"""The live board: a web server on loopback, in a process of its own, that reads the log and asks the daemon.

    browser -> access -> a module of `pages/` -> visit -> the log, read-only
       ^                                            `---> the daemon, for every write
       `------ stream <- monitor <- the log's new events, and the daemon's status

Pages are rendered here, whole, and work without a script. To be live, a page only has to say so in its template. The
`Monitor` notices what changes, the stream tells the browser, and `static/live.js` fetches the same address again and
changes only what differs. So there is one way to draw each thing, and no state in the browser to go stale.
"""
