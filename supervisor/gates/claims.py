from supervisor.evidence.claims import Claims as Claims  # BRIDGE
