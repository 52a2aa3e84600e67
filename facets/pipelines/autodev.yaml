name: autodev
config: [spec.md]
phases:
  - id: spec
    layer: 1
    brief: Copy the user's spec here, or work one out with the spec-design skill.
    outputs: [spec.md]
  - id: plan
    layer: 1
    brief: The architect agent writes it. After a failed review, it gets the findings.
    inputs: [spec.md]
    outputs: [plan.md]
  - id: review
    brief: The plan-reviewer agent judges the plan. Save its answer as it is.
    inputs: [spec.md, plan.md]
    outputs: [review.md]
    gates: [verdict: {file: review.md}]
    on_failure: retry
    retry_from: plan
  - id: story
    layer: 1
    brief: Write it from the plan, as the story contract says.
    outputs: [story.md]
  - id: implementation
    brief: The developer agent works in a worktree on a new branch. Save its answer as it is.
    inputs: [story.md]
    outputs: [done.md]
  - id: audit
    brief: The auditor agent gets the story and the worktree. Save its answer as it is.
    outputs: [audit.md]
    gates: [verdict: {file: audit.md}]
    on_failure: retry
    retry_from: implementation
