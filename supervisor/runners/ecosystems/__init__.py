"""One module for each ecosystem, with all that we know of its tools. `supervisor.runners` says how to add one."""
