#!/bin/sh
# Both a shell and a Python script: installers drop the flags of a `#!python` line, and -IS halves the start-up.
''':'
[ -x "${0%/*}/python3" ] && exec "${0%/*}/python3" -IS "$0" "$@"
exec python3 -IS "$0" "$@"
'''
