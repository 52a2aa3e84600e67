"""One module an ecosystem, each a `findings.EcosystemCoverage`. A new one goes into `measurement.ECOSYSTEMS`."""
