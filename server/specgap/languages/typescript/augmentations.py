"""What `declare module` and `declare global` add to interfaces, in files that nothing need import."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

from specgap.languages.typescript import paths
from specgap.languages.typescript.sites import Site
from specgap.trees.tree import decode

if TYPE_CHECKING:
    from specgap.languages.typescript.project import Project

_START = re.compile(r"\bdeclare\s+(?:module|global)\b|^interface Window\b", re.MULTILINE)
_DECLARED = re.compile(
    r"(?m)(?:^\s*|[{;]\s*|\b(?:readonly|function|const|interface|type|class) )([\w$]+)(?=\s*[?:(<={])"
)


class Augmentations:
    def __init__(self, project: "Project") -> None:
        self._project = project

    def may_add(self, name: str) -> bool:
        return any(name in names for names in self._names.values())

    def interfaces(self, name: str) -> tuple[Site, ...]:
        """The declarations that add to an interface of this name, whichever module it is in."""
        sources = (self._project.source(path) for path, names in self._names.items() if name in names)
        sites = (site.up for source in sources if source for site in source.occurrences(name))
        return tuple(site for site in sites if site.kind == "interface_declaration" and _is_ambient(site))

    @cached_property
    def _names(self) -> dict[str, set[str]]:
        tree = self._project.tree
        found = filter(paths.is_source, tree.search(frozenset({"declare", "Window"}), paths.TYPED_SUFFIXES))
        texts = ((path, decode(tree.read(path) or b"")) for path in found)
        return {
            path: set(_DECLARED.findall(text, start.start()))
            for path, text in texts
            if (start := _START.search(text))
        }


def _is_ambient(site: Site) -> bool:
    return ".d." in site.source.path or any(each.kind == "ambient_declaration" for each in site.around())
