from supervisor.harness import duplicates  # BRIDGE

twins = duplicates.find_near_duplicates  # BRIDGE
