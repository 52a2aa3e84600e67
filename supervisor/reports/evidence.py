from supervisor.reports import usage  # BRIDGE

Evidence = usage.Usage  # BRIDGE
