import re

import pytest

from supervisor.gates import DEFAULT_MODES
from supervisor.policy.models import Guard, Policy
from supervisor.policy.template import POLICY_TEMPLATE
from supervisor.policy.text import parse_policy

EXAMPLES = [paragraph for paragraph in POLICY_TEMPLATE.split("\n\n") if "\n# " in paragraph]


def uncommented(text):
    return re.sub(r"(?m)^# ", "", text)


def parsed(text):
    return parse_policy(text.encode(), ".supervisor.toml", DEFAULT_MODES)


def test_as_it_comes_it_says_nothing():
    assert parsed(POLICY_TEMPLATE).model_fields_set == set()


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_each_example_works_alone(example):
    assert parsed(POLICY_TEMPLATE.replace(example, uncommented(example))) != Policy()


def test_all_examples_work_together_and_show_every_key_of_a_guard():
    policy = parsed(uncommented(POLICY_TEMPLATE))
    assert policy.model_fields_set >= {"exempt", "run_checks", "gates", "guards", "reads", "checks", "facts", "homes"}
    assert {key for guard in policy.guards for key in guard.model_fields_set} == set(Guard.model_fields)
