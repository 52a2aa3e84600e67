"""Break a real project's functions one at a time, and see whether the stop gate judges real test runs rightly.

    python -m benchmarks.mutations PROJECT --run 'pytest -q {files}' --sources 'src/**/*.py' --tests 'tests/test_*.py'

PROJECT is a git checkout with its dependencies installed. All work is done on a copy, under a daemon of its own.

Each break is one session. The agent breaks a function, runs a random test file and stops. Then it runs a test file that
really catches the break and stops, mends the function, runs that file again and stops once more. What a test file loads
and catches is found out by running it, and never from our import graph.

    breaks    where a source's functions are, and how to break and mend one
    project   the copy of the project, and the truth about its tests
    trial     one break's session
    __main__  the options, the draw and the table
"""
