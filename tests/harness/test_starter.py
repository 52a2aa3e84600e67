import json
import shutil

import pytest

from tests.rig import CHECKOUT, write

INSTALL = ("install", "--facets", "--no-service", "--apply")


def settings(home):
    return json.loads((home.claude / "settings.json").read_text())


def test_the_starter_sets_no_model(home):
    home.cli(*INSTALL)
    assert "model" not in settings(home)


@pytest.mark.slow
@pytest.mark.parametrize(("chosen_since", "left"), [({}, None), ({"model": "haiku"}, "haiku")])
def test_an_upgrade_takes_back_the_model_that_the_first_starter_set_and_no_other(home, chosen_since, left):
    source = shutil.copytree(CHECKOUT / "facets", home.root / "starter")
    present = (source / "settings.toml").read_text()
    write(source, {"settings.toml": f'model = "large"\n{present}'})
    home.cli(*INSTALL, "--source", source)
    assert settings(home)["model"] == "opus"
    write(home.claude, {"settings.json": json.dumps(settings(home) | chosen_since)})

    write(source, {"settings.toml": present})
    home.cli(*INSTALL)
    assert settings(home).get("model") == left
