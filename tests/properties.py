"""What the property tests share. `conftest.py` has the profiles of Hypothesis."""

from hypothesis import settings
from hypothesis import strategies as st

EVERYDAY_PROFILE = settings.get_profile("everyday")


def examples(everyday):
    """Decorate a property test with how many examples it tries. `--all` multiplies them as it does the profile's."""
    return settings(max_examples=everyday * settings().max_examples // EVERYDAY_PROFILE.max_examples)


def sometimes(percent):
    """A boolean that is true about so often. It shrinks to false, which should therefore mean the plain case."""
    return st.integers(0, 99).map(lambda number: number >= 100 - percent)
