from supervisor.runners import registry  # BRIDGE

ANY_MANIFEST = registry.ANY_MANIFEST  # BRIDGE
MANIFESTS = registry.MANIFESTS  # BRIDGE
