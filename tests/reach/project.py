"""A project that exists only in memory, to which a test puts its questions with relative paths and real commands."""

import json
import posixpath

from supervisor.reach.project_map import ProjectMap
from supervisor.runners.traits import manifests_of
from supervisor.shell.analysis import analyse
from supervisor.shell.surroundings import Script, Surroundings
from supervisor.text.paths import absolute, relative, upwards

ROOT = "/shop"


class Project(Surroundings):
    """A file's content is its text, None where it is unreadable, or a dict for JSON."""

    root = ROOT

    def __init__(self, files):
        self.texts = {}
        self.reads = []
        self.map = ProjectMap()
        self.write(files)

    def write(self, files):
        for name, content in files.items():
            if isinstance(content, dict):
                content = json.dumps(content)
            self.texts[f"{ROOT}/{name}"] = content
        self.map.refresh(self)

    def delete(self, name):
        del self.texts[f"{ROOT}/{name}"]
        self.map.refresh(self)

    def check(self, command):
        return [step.check for step in analyse(command, ROOT, self).steps if step.check][-1]

    def sight(self, command, name):
        return self.map.sight(self.check(command), f"{ROOT}/{name}")

    def leads_to(self, sources, name):
        return self.map.leads_to([absolute(source, ROOT) for source in sources.split()], f"{ROOT}/{name}")

    def tests_that_see(self, name):
        return [relative(test, ROOT) for test in self.map.tests_that_see(f"{ROOT}/{name}")]

    def own_tests(self, name, *changed_names):
        return [relative(test, ROOT) for test in self.map.own_tests(f"{ROOT}/{name}", set(changed_names))]

    # As the map sees it.

    def versions(self):
        return self.texts

    def text_of(self, path):
        self.reads.append(relative(path, ROOT))
        return self.texts.get(path)

    # As the analysis of a command sees it.

    def tree_of(self, path):
        return ROOT

    def package_of(self, path, runner):
        manifests = manifests_of(runner)
        folders = upwards(posixpath.normpath(path))
        return next((folder for folder in folders if any(f"{folder}/{name}" in self.texts for name in manifests)), ROOT)

    def script(self, folder, launcher, task):
        scripts = json.loads(self.texts.get(f"{folder}/package.json") or "{}").get("scripts", {})
        if task not in scripts:
            return None
        return Script(scripts[task], folder)
