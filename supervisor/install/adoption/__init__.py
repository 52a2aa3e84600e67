"""Turns the harness in a client's folder into sources, such that installing them there changes no byte.

`files` picks what goes along, and `settings` does so for settings and MCP servers. `kinds` tells what must stay by its
name, and `secrets` by its content. `plan` compares the result with the folder of sources, in which nothing is ever
overwritten. The client's folder is only read: its files become copies at the next install, see `install/facets.py`.
"""
