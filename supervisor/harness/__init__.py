"""The user's harness: where it comes from, what is in it, and what is wrong with it.

- A *harness* is everything that a user has set up to steer their coding agents.
- A *facet* is one part of it: an instruction file, rule, skill, command, agent, hook, MCP server, output contract or
  page of knowledge. `clients.facet.Facet` is its type.
- A *source* is a facet as its user keeps it, for all clients. A *layer* is a folder of sources, and there are two: the
  shipped starter or the user's replacement for it, and their private tree. Their *profile* holds personal values for
  sources to refer to.
- A *copy* is the file that an install makes from a source, in a client's folder and in that client's format.
- An *adopted* copy was the user's own file before it had a source. It is never removed.
- The *stamp* is a file in that folder, with a digest of each copy and each source at the time of the install.
- *Drift* is a difference between what was installed and what is there, such as an edited copy or a changed source.

`layers` finds the sources, `sources` prepares them for a client, and the `install` package writes the copies. `stamp`
and `drift` keep track of them afterwards. `inventory` lists the facets that clients load, whoever put them there, and
`lint`, `references`, `duplicates` and `triggers` analyse that list.
"""
