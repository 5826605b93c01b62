"""What the Go fixtures cannot show: inputs too large to read, id spellings and build constraints."""

import subprocess
import sys

import pytest

from specgap.languages.go import Go
from specgap.languages.go.constraints import is_for_other_platform, is_ignored, read_constraint
from specgap.model import Symbol
from specgap.trees.files import Files
from specgap.trees.folder import FolderTree
from support import audit, conventions, gaps, write

LONG = 1500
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


def test_no_grammar_is_loaded_until_a_tree_is_opened():
    code = "import sys, specgap.languages; print([name for name in sys.modules if 'tree_sitter' in name])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


DEPOT = {
    "go.mod": "module example.com/depot\n",
    "store/store.go": """\
        package store

        import "io"

        type Flusher interface{ Flush() error }

        type Store interface {
        \tio.Closer
        \tGet(key string) interface{}
        }
        """,
    "store/sync.go": "package store\n\ntype Syncer interface {\n\tFlusher\n\tSync()\n}\n",
    "pool/pool.go": """\
        package pool

        const Limit int = 8

        type Pool struct{ size int }

        type Option func(*Pool)

        func init() {}

        func WithSize(size int) Option { return nil }

        func (p *Pool) Size() (int, error) { return 0, nil }
        """,
    "pool/pool_test.go": "package pool\n\ntype closer interface{ Close() error }\n\nfunc helper() {}\n",
}


def program(folder, files):
    return Go().open(FolderTree(write(folder, files), Files()))


@pytest.mark.parametrize(
    ("owner", "expected"),
    [
        (
            None,
            {("Limit", "constant", "int"), ("Pool", "type", None), ("Option", "type", None)}
            | {("WithSize", "function", "Option")},
        ),
        ("Pool", {("size", "field", "int"), ("Size", "method", "(int, error)")}),
        ("Unwritten", set()),
    ],
)
def test_neighbours(tmp_path, owner, expected):
    found = program(tmp_path, DEPOT).neighbours(Symbol("New", "name", "pool", "pool", owner))
    assert {(each.name, each.kind, each.yields) for each in found} == expected


@pytest.mark.parametrize(
    ("method", "added", "cues"),
    [
        ("Flush", "func (Pool) Flush() error", {"Flusher"}),
        ("Flush", "func (Pool) Flush() error\nfunc (Pool) Sync()", {"Flusher", "Syncer"}),
        ("Close", "func (Pool) Close() error", {"Closer"}),
        ("Close", "func (Pool) Close() error\nfunc (Pool) Get(string) any", {"Closer", "Store"}),
        ("Error", "func (Pool) Error() string", {"error"}),
        ("MarshalJSON", "func (Pool) MarshalJSON() ([]byte, error)", {"Marshaler"}),
        ("Drain", "type Drainer interface{ Drain() }\nfunc (Pool) Drain()", set()),
    ],
)
def test_grounds_are_the_interfaces_that_the_solution_implements(tmp_path, method, added, cues):
    test = {"pool/new_test.go": f"package pool\n\nvar _ = Pool.{method}\n"}
    solved = program(tmp_path / "after", DEPOT | test | {"pool/new.go": f"package pool\n\n{added}\n"})
    found = solved.resolve("pool/new_test.go", solved.references("pool/new_test.go")[-1])
    assert {each.cue for each in program(tmp_path / "before", DEPOT).grounds(found.symbol, found)} == cues


def test_without_a_solution_any_interface_with_the_method_is_a_ground(tmp_path):
    grounds = program(tmp_path, DEPOT).grounds(Symbol("Get", "method", "pool", "pool", "Pool"), None)
    assert [each.reason for each in grounds] == [
        "`Get` is a method of the interface `store.Store`",
        "`Get` is a method of the interface `flag.Getter`",
    ]


def test_a_method_that_an_interface_gains_has_no_ground(tmp_path):
    assert not program(tmp_path, DEPOT).grounds(Symbol("Flush", "method", "store", "store", "Store"), None)


def pool_named(name):
    methods = "".join(f"func (p {name}) {method}() {{}}\n" for method in ("Get", "Put"))
    return f"package app\n\ntype {name} struct{{}}\n\n{methods}"


@pytest.mark.parametrize(
    ("path", "old", "evidence"),
    [
        ("old.go", "pool", "`Get` was a member of `app.pool`, which the solution renames."),
        ("old.go", "Depot", "`Get` was a member of `app.Depot`, which the solution renames."),
        ("inner/old.go", "Pool", "`Get` was a member of `app.Pool`, which the solution moves."),
    ],
    ids=["exported", "renamed", "moved"],
)
@pytest.mark.parametrize("is_kept", [False, True])
def test_the_base_settles_the_members_of_a_type_that_gives_way(tmp_path, path, old, evidence, is_kept):
    files = {
        f"base/{path}": pool_named(old),
        f"solution/{path}": pool_named(old) if is_kept else "package app\n",
        "solution/new.go": pool_named("Pool") + "func (p Pool) Drain() {}\n",
        "tests/app_test.go": "package app\n\nfunc use(p Pool) { p.Get(); p.Drain() }\n",
    }
    assert conventions(tmp_path, files) == ({} if is_kept else {"Get": evidence})


def test_an_exported_type_needs_its_unexported_methods_too(tmp_path):
    files = {
        "base/app.go": pool_named("pool").replace("Get", "get"),
        "solution/app.go": pool_named("Pool").replace("Get", "get"),
        "tests/app_test.go": "package app\n\nfunc use(p Pool) { p.get() }\n",
    }
    assert list(conventions(tmp_path, files)) == ["get"]


@pytest.mark.parametrize(
    ("old", "new", "implementer"),
    [
        ("Get(); Put()", "List", "db.DB"),
        ("Read(); Seek()", "Truncate", "os.File"),
        ("Get(); Scan()", "List", None),
        ("Get()", "List", None),
    ],
)
def test_an_implementation_settles_the_method_that_an_interface_gains(tmp_path, old, new, implementer):
    code = "package app\n\ntype Store interface{{ {} }}\n\nfunc Serve(s Store) {{}}\n"
    files = {
        "base/db/db.go": pool_named("DB").replace("app", "db") + "func (p DB) List() {}\n",
        "base/app.go": code.format(old),
        "solution/app.go": code.format(f"{old}; {new}()"),
        "tests/app_test.go": f"package app\n\ntype fake struct{{}}\n\nfunc (fake) {new}() {{}}\n"
        "func use() { Serve(fake{}) }\n",
    }
    evidence = f"`{new}` is already a method of `{implementer}`, which implements `Store`."
    assert conventions(tmp_path, files) == ({new: evidence} if implementer else {})
