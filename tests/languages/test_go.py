"""What the Go fixtures cannot show: inputs too large to read, id spellings and build constraints."""

import pytest

from specgap.languages.go import Go
from specgap.languages.go.constraints import is_for_other_platform, is_ignored, read_constraint
from support import audit, gaps, write

LONG = 3000
CODE = "package app\n\ntype Node struct{}\n\nfunc (n Node) Next() Node { return n }\n"


def gaps_in(folder, body, declarations=""):
    test = f'package app\n\nimport "testing"\n\n{declarations}\nfunc TestLong(t *testing.T) {{\n{body}\n}}\n'
    return gaps(audit(write(folder, {"task.md": "", "base/app.go": CODE, "tests/app_test.go": test})))


@pytest.mark.parametrize(
    "body",
    [
        "Node{}" + ".Next()" * LONG + ".Last()",
        "n0 := Node{}\n" + "".join(f"n{i + 1} := n{i}.Next()\n" for i in range(LONG)) + f"n{LONG}.Last()",
        "t.Log(Last" + ' + "a"' * LONG + ")",
        "if false {}" + " else if false {}" * LONG + " else { Last() }",
    ],
    ids=["calls", "variables", "sum", "else-if"],
)
def test_a_long_chain_is_followed_to_its_end(tmp_path, body):
    assert gaps_in(tmp_path, body) == ["Last"]


@pytest.mark.parametrize(
    "deep",
    [
        "(" * LONG + "1" + ")" * LONG,
        "min(" * LONG + "1" + ")" * LONG,
        "[]any{" * LONG + "}" * LONG,
        "func() { _ = " * LONG + "1" + " }" * LONG,
        "func(" * LONG + "int" + ")" * LONG + " {}",
    ],
    ids=["brackets", "calls", "literals", "closures", "types"],
)
def test_deep_nesting_does_not_hide_what_follows(tmp_path, deep):
    assert gaps_in(tmp_path, f"_ = {deep}\nLast()") == ["Last"]


def test_a_long_chain_of_declarations_ends(tmp_path):
    aliases = "".join(f"type T{i} = T{i + 1}\nvar v{i} = v{i + 1}.Next()\n" for i in range(LONG))
    declarations = f"{aliases}type T{LONG} = Node\nvar v{LONG} Node\n"
    assert gaps_in(tmp_path, "T0{}.Next()\nv0.Next()\nLast()", declarations) == ["Last"]


@pytest.mark.parametrize(
    ("scored", "key", "variant"),
    [
        ("TestGet", "TestGet", ""),
        ("TestGet/a.TestPut/b", "TestGet", "a.TestPut/b"),
        ("gopkg.in/yaml.v3.TestGet", "gopkg.in/yaml.v3.TestGet", ""),
        ("example.com/Testing/pool/FuzzGet/seed#0", "example.com/Testing/pool.FuzzGet", "seed#0"),
        ("./pool/ExamplePool_Get", "pool.ExamplePool_Get", ""),
        ("example.com/m/pool", "example.com/m/pool", ""),
    ],
)
def test_ids(scored, key, variant):
    reading = Go().read_id(scored)
    assert (reading.keys[0], reading.variant) == (key, variant)


@pytest.mark.parametrize(
    ("name", "comments", "ignored", "elsewhere"),
    [
        ("a.go", ["//go:build ignore && linux"], True, False),
        ("a.go", ["//go:build ignore || go1.21"], False, False),
        ("a.go", ["//go:build !(linux || darwin)"], False, True),
        ("a.go", ["//go:build linux &&"], False, False),
        ("a.go", ["// +build linux,arm windows", "// +build cgo"], False, True),
        ("a_darwin_amd64_test.go", [], False, True),
        ("windows.go", [], False, False),
    ],
)
def test_build_constraints(name, comments, ignored, elsewhere):
    constraint = read_constraint(comments)
    assert (is_ignored(constraint), is_for_other_platform(name, constraint)) == (ignored, elsewhere)


def test_an_empty_test_file_is_not_clean(tmp_path):
    report = audit(write(tmp_path, {"task.md": "", "base/app.go": CODE, "tests/app_test.go": ""}))
    assert report["status"] == "incomplete"
    assert [file["path"] for file in report["unchecked"]] == ["app_test.go"]


def test_a_root_package_with_no_code_goes_by_the_name_in_its_tests(tmp_path):
    files = {"task.md": "", "base/README": "", "tests/calc_test.go": "package calc\n\nvar _ = Add\n"}
    (need,) = audit(write(tmp_path, files))["needs"]
    assert need["interface"].startswith("The package `calc` ")
