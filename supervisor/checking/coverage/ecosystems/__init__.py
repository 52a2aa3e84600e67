"""One module an ecosystem, each a `findings.Ecosystem`. A new one is added to `measurement.ECOSYSTEMS`."""
