"""What a policy says of a project by its path holds in that project's worktrees too."""

from supervisor.policy.models import Policy
from supervisor.text.paths import absolute_pattern, literal_pattern, rebased


def extended_to(worktree: str, policy: Policy, *, main_tree: str, home: str) -> Policy:
    """The same policy, in which the exemptions and exceptions of a main tree are also those of its worktree."""
    if not main_tree or main_tree == worktree:
        return policy
    changes: dict[str, object] = {}
    if policy.allow:
        named = (each for each in policy.allow if each.project and each.holds_in(main_tree, home))
        changes["allow"] = (*policy.allow, *(each.model_copy(update={"project": worktree}) for each in named))
    if policy.exempt:
        changes["exempt"] = tuple(_with_twins(policy.exempt, worktree, main_tree, home))
    return policy.model_copy(update=changes)


def _with_twins(patterns: tuple[str, ...], worktree: str, main_tree: str, home: str) -> list[str]:
    """A twin follows its pattern at once, since the order decides what a `!` takes back."""
    main_start = absolute_pattern(main_tree, home)
    extended = []
    for pattern in patterns:
        extended.append(pattern)
        body = pattern.removeprefix("!")
        twin = rebased(body, main_start, f"/{literal_pattern(worktree)}")
        if twin != body:
            extended.append(pattern.removesuffix(body) + twin)
    return extended
