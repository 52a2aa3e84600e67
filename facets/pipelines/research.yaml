name: research
config: [question.md]
phases:
  - id: plan
    layer: 1
    brief: Split the question into topics that do not overlap, as the JSON list `topics`.
    inputs: [question.md]
    outputs: [plan.json]
    gates:
      - valid:
          file: plan.json
          against:
            type: object
            required: [topics]
            properties:
              topics: {type: array, minItems: 2, maxItems: 6, items: {type: string}}
    on_failure: retry
  - id: research
    brief: One worker a topic, in parallel. Each writes one file of findings, with their sources.
    inputs: [plan.json]
    fan_out: {file: plan.json, field: topics}
    outputs: ["research/*.md"]
    gates: ["count(research/*.md) >= 2", filled: "research/*.md"]
    on_failure: retry
  - id: synthesis
    brief: Weigh the findings against each other. In the frontmatter, `coverage` is the share of topics answered.
    inputs: ["research/*.md"]
    outputs: [synthesis.md]
    gates:
      - threshold: {file: synthesis.md, field: coverage, at_least: 0.5}
    on_failure: retry
    retries: 1
    retry_from: research
  - id: report
    layer: 3
    brief: Answer the question. In the frontmatter, `sources` lists the files of this run that the answer rests on.
    inputs: [synthesis.md]
    outputs: [report.md]
    on_failure: retry
