"""Which checks and tests can see a file, so that a pass vouches only for the files that it could have failed on.

A check starts from some files, its *inputs*, which its arguments and its runner's settings pick. Each file has *links*
to those that it imports or names. A link is *certain*, as a plain import is, or only *possible*, as one under
`TYPE_CHECKING` is. A file may also have *escapes*, which no link can follow: it starts a process, loads code that it
picks while running, or talks to a server.

The answer is a `Sight`. It is `yes` where certain links lead from the inputs to the file, and `no` where no link and no
escape can. Everything else is `maybe`, since a wrong `no` refuses an agent that has done its work.

    project_map  the questions that other packages ask. Start here
    files        what they provide: a tree's files and their texts
    index        those files as of the last refresh, and a cache of all that is worked out from them
    sight        the answer for one check and one file. `linters` gives it for a linter, and `crossings` helps where
                 the two are in different languages
    inputs/      the files that a check starts from, for each runner
    imports/     the links and escapes of one file, for each language
    graph        following those links, forwards from inputs and backwards to tests
    packages     which package holds a file, and which others it may use. `workspaces` picks packages by name
    settings     reading manifests and tools' settings, and matching the patterns in them
    names        what a path alone says: is it a test, and of which file?
    own_tests    the tests that are about a file, and do not merely load it
    narrowing    the command that runs just those tests

Nothing here looks at a disk, and a text is read only when an answer needs it.
"""
