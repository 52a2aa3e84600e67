from supervisor.reports import team_usage  # BRIDGE

TeamEvidence = team_usage.TeamUsage  # BRIDGE
