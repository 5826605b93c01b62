"""Terminal-Bench 1: the text is the `instruction` in `task.yaml`."""

from specgap.model import Document, Place, SpecgapError
from specgap.tasks.embedded import YamlString, read_yaml, yaml_at
from specgap.tasks.image.layout import ImageLayout
from specgap.tasks.image.project import Project

RUNNER = "run-tests.sh"
SOLUTIONS = ("solution.sh", "solution.yaml")


class TerminalBench(ImageLayout):
    TEXT = "task.yaml"

    def fits(self) -> bool:
        return self.has(self.TEXT) and any(map(self.has, (RUNNER, *SOLUTIONS)))

    def document(self) -> Document:
        text = self.text(self.text_file)
        node = yaml_at(read_yaml(self.text_file, text), "instruction")
        if node is None or not isinstance(node.value, str):
            raise SpecgapError("needs an `instruction` that is a string", Place(self.text_file))
        container = YamlString(text, node.start_mark.index, node.end_mark.index, node.value)
        return Document(node.value, self.text_file, container)

    def project(self) -> Project:
        dockerfile, context, doubt = self.build_of(self.folder, "client")
        tests, solution = [self.path("tests")], self.path(next(filter(self.has, SOLUTIONS), SOLUTIONS[0]))
        return Project(self.files, dockerfile, context, tests, self.path(RUNNER), solution, doubt=doubt)
