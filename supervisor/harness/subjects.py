from supervisor.harness import triggers  # BRIDGE

subject_of = triggers.suggest_trigger  # BRIDGE
