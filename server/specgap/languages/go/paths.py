"""What Go reads from file names and import paths alone."""

import re


def is_source(path: str) -> bool:
    *folders, name = path.split("/")
    is_go = name.endswith(".go") and not name.startswith(("_", "."))
    return is_go and not any(folder in ("testdata", "vendor") for folder in folders)


def is_test(path: str) -> bool:
    return path.endswith("_test.go")


def below(ancestor: str, path: str) -> str:
    return path.removeprefix(ancestor).lstrip("/")


def likely_names(import_path: str) -> set[str]:
    """What a package that cannot be read may call itself: `yaml` for `gopkg.in/yaml.v3`."""
    last = import_path.rpartition("/")[2]
    stem = re.sub(r"[./]v\d+$", "", import_path).rpartition("/")[2]
    stem = re.sub(r"^go[-.]|[-.]go$", "", stem)
    return {last, stem, stem.replace("-", ""), stem.replace("-", "_")}
