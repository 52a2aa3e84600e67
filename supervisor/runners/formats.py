from supervisor.runners import outputs, registry  # BRIDGE

FORMATS = registry.OUTPUT_FORMATS  # BRIDGE
NOT_RUN = outputs.NOT_FOUND  # BRIDGE
