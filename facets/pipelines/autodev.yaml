name: autodev
config: [spec.md]
phases:
  - id: spec
    layer: 1
    brief: Copy the user's spec here, or work one out with the spec-design skill.
    outputs: [spec.md]
    contract: spec
  - id: plan
    layer: 1
    brief: The architect agent writes it. After a failed review, it also gets review.md.
    inputs: [spec.md]
    outputs: [plan.md]
    contract: plan
  - id: review
    brief: The plan-reviewer agent judges the plan. Save its answer as it is.
    inputs: [spec.md, plan.md]
    outputs: [review.md]
    gates:
      - verdict: {file: review.md, by: plan-reviewer, of: [spec, plan]}
    on_failure: retry
    retry_from: plan
  - id: story
    layer: 1
    brief: Add a git worktree on a new branch, as .worktree in the run's folder. Then write the story from the plan.
    inputs: [plan.md]
    outputs: [story.md]
    contract: story
  - id: implementation
    brief: >-
      The developer agent carries out the story in the worktree, runs the tests and commits. After a failed audit, it
      also gets audit.md. Save its answer as it is.
    inputs: [story.md]
    outputs: [done.md]
    contract: done
    gates:
      - verified: .worktree
    on_failure: retry
  - id: audit
    brief: The auditor agent judges the worktree by the spec and the story. Save its answer as it is.
    inputs: [spec.md, story.md]
    outputs: [audit.md]
    gates:
      - verdict: {file: audit.md, by: auditor, of: [story, implementation]}
    on_failure: retry
    retry_from: implementation
