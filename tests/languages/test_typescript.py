"""What the TypeScript fixtures cannot show: huge inputs, id spellings, paths, neighbours and grounds."""

import pytest

from specgap.languages.protocol import Found, Ground, Neighbour
from specgap.languages.typescript import TypeScript
from specgap.model import Symbol
from specgap.trees.files import Files
from specgap.trees.folder import FolderTree
from support import audit, gaps, write

LONG = 1500
CODE = "export class Node { next(): Node { return this } }\n"
LANGUAGE = TypeScript()


def program(folder, files, is_solved=False):
    return LANGUAGE.open(FolderTree(write(folder, files), Files()), is_solved)


def gaps_in(folder, body, code=""):
    test = f"import * as app from './app'\nit('runs', () => {{\n{body}\n}})\n"
    return gaps(audit(write(folder, {"task.md": "", "base/app.ts": CODE + code, "tests/app.test.ts": test})))


def test_a_long_chain_is_followed_to_its_end(tmp_path):
    assert gaps_in(tmp_path, "new app.Node()" + ".next()" * LONG + ".last()") == ["last"]


def test_a_long_chain_of_variables_is_followed_to_its_end(tmp_path):
    steps = "".join(f"const n{i + 1} = n{i}.next()\n" for i in range(LONG))
    assert gaps_in(tmp_path, f"const n0 = new app.Node()\n{steps}n{LONG}.last()") == ["last"]


@pytest.mark.parametrize(
    "deep",
    [
        "(" * LONG + "app" + ")" * LONG + ".Node",
        "f({ a: " * LONG + "1" + " })" * LONG,
        "() => " * LONG + "app.Node",
        "(app" + " || app" * LONG + ").Node",
        "(1 as " + "Array<" * LONG + "app.Node" + ">" * LONG + ").length",
    ],
    ids=["brackets", "literals", "closures", "operators", "types"],
)
def test_deep_nesting_does_not_hide_what_follows(tmp_path, deep):
    assert gaps_in(tmp_path, f"use({deep})\napp.last()") == ["last"]


@pytest.mark.parametrize(
    "code",
    [
        "class A extends B {}\nclass B extends A {}\nexport const loop = new A()",
        "type A = B | A\ntype B = A & B\nexport declare const loop: A",
        "type A<T> = A<T[]> | A<[T]> | A<{ t: T }>\nexport declare const loop: A<1>",
        "export { loop } from './app'",
        "export const loop = other\nconst other = loop",
        "function f() { return g() }\nfunction g() { return f() }\nexport const loop = f()",
    ],
    ids=["classes", "aliases", "generics", "exports", "variables", "functions"],
)
def test_a_cycle_gives_no_gap(tmp_path, code):
    assert gaps_in(tmp_path, "app.loop.anything\napp.last()", code) == ["last"]


SUITE = """\
    describe('Pool', () => {
      it('drains', () => {})
      it("doesn't " + 'leak', () => {})
      describe('when full', () => { test.concurrent('drains', () => {}) })
      it.each([1, 2])('holds %i items at most', () => {})
      for (const size of sizes) it(`${size} is a size`, () => {})
    })
    Deno.test({ name: 'stands alone', fn() {} })
    """
DRAINS, FULL = "Pool > drains", "Pool > when full > drains"


@pytest.mark.parametrize(
    ("scored", "names"),
    [
        ("pkg/test/pool.test.ts | Pool | drains", [DRAINS]),
        ("pkg/test/pool.test.ts | Pool when full drains", [FULL]),
        ("pkg/test/pool.test.ts | drains", [DRAINS, FULL]),
        ("pkg/test/pool.test.ts: Pool > when full > drains", [FULL]),
        ("test/pool.test.ts > Pool > drains", [DRAINS]),
        ("/app/pkg/test/pool.test.js::Pool drains", [DRAINS]),
        ("[chromium] \u203a pool.test.ts:2:3 \u203a Pool \u203a drains", [DRAINS]),
        ("test/all.js | All pkg/test/pool.test.ts::Pool drains", [DRAINS]),
        ("all.js | All pkg/test/pool.test.ts::Pool pkg/test/pool.test.ts::when full drains", [FULL]),
        ("Pool doesn't leak", ["Pool > doesn't leak"]),
        ("stands alone", ["stands alone"]),
        ("Pool > holds 2 items at most", ["Pool > holds … items at most"]),
        ("pool.test.ts | Pool very large is a size", ["Pool > … is a size"]),
        ("other/pool.test.ts | Pool | drains", []),
        ("pkg/test/pool.test.ts | Pool | fills", []),
        ("tests/test_pool.py::drains", []),
    ],
)
def test_an_id_finds_its_tests(tmp_path, scored, names):
    assert names_for(tmp_path, scored) == names


@pytest.mark.parametrize("scored", ["./pkg/test/pool.test.ts", "pkg/test/pool.test.js | test suite"])
def test_a_file_stands_for_all_its_tests(tmp_path, scored):
    assert len(names_for(tmp_path, scored)) == 6


def names_for(folder, scored):
    tests = program(folder, {"pkg/test/pool.test.ts": SUITE}).tests("pkg/test/pool.test.ts")
    matches = ([test.name for test in tests if key in test.keys] for key in LANGUAGE.read_id(scored).keys)
    return next(filter(None, matches), [])


def test_each_scored_case_counts_and_a_type_blocks_none(tmp_path):
    files = {
        "task.md": "",
        "specgap.toml": "[task]\nscored = ['a.test.ts | adds 1', 'a.test.ts | adds 2']\n",
        "base/a.ts": "export const one = 1\n",
        "tests/a.test.ts": "import { add, Sum, unscored } from './a'\nit.each([1, 2, 3])('adds %d', (n): Sum => add(n))\nit('other', () => unscored())\n",
    }
    needs = audit(write(tmp_path, files))["needs"]
    assert [(need["name"], need["blocked_tests"]) for need in needs] == [("add", 2)]


@pytest.mark.parametrize(
    ("path", "is_source", "is_test"),
    [
        ("src/a.d.ts", True, False),
        ("src/a.spec.tsx", True, True),
        ("spec/operators/map-spec.ts", True, True),
        ("test/api/CacheTest.ts", True, True),
        ("src/latest.js", True, False),
        ("src/AbTest.ts", True, False),
        ("test/fixtures/users.ts", True, False),
        ("test/fixtures/input.js", False, False),
        ("admin/static/admin/js/core.js", False, False),
        ("node_modules/a/index.js", False, False),
        ("public/app.min.js", False, False),
    ],
)
def test_what_a_path_says(path, is_source, is_test):
    assert (LANGUAGE.is_source(path), LANGUAGE.is_test(path)) == (is_source, is_test)


STORE = """\
    export * from './keys'
    export interface Closer { close(): void }
    export abstract class Base { abstract flush(): void }
    export class Store { private size: number = 0; getSize(): number { return 0 } }
    export function open(path: string, { mode }: { mode?: string }): Store {}
    """


def member(name, owner, kind="method"):
    return Symbol(name, kind, "store", "store", owner)


def test_neighbours(tmp_path):
    base = program(tmp_path, {"store.ts": STORE, "keys.ts": "export const KEY: string = 'a'\n"})
    assert base.neighbours(member("getName", "Store")) == [
        Neighbour("size", "field", "number"),
        Neighbour("getSize", "method", "number"),
    ]
    assert base.neighbours(member("flags", "open", "parameter")) == [Neighbour("mode", "parameter", "string")]
    top = base.neighbours(member("shut", None, "function"))
    assert {Neighbour("open", "function", "Store"), Neighbour("KEY", "constant", "string")} < set(top)
    assert not base.neighbours(Symbol("a", "name", "absent", "absent"))


def test_neighbours_in_commonjs(tmp_path):
    code = "function Store() { this.size = 0 }\nStore.prototype.get = function () {}\nexports.Store = Store\nexports.open = () => {}\n"
    base = program(tmp_path, {"store.js": code})
    assert base.neighbours(member("put", "Store")) == [Neighbour("size", "field"), Neighbour("get", "method")]
    assert Neighbour("open", "function") in base.neighbours(member("shut", None))


@pytest.mark.parametrize(
    ("name", "grounds"),
    [
        ("close", [Ground("Closer", "`close` is a member of the interface `Closer`")]),
        ("flush", [Ground("Base", "`flush` is a member of the abstract class `Base`")]),
        ("reopen", []),
    ],
)
def test_a_contract_of_the_base_grounds_a_member(tmp_path, name, grounds):
    solution = STORE.replace("close(): void", "close(): void; reopen(): void").replace(
        "class Store {", "class Store extends Base implements Closer { close() {} flush() {} reopen() {}"
    )
    test = f"import {{ Store }} from './store'\nit('a', () => new Store().{name}())\n"
    solved = program(tmp_path / "solved", {"store.ts": solution, "a.test.ts": test}, is_solved=True)
    found = solved.resolve("a.test.ts", solved.references("a.test.ts")[-1])
    assert isinstance(found, Found)
    assert program(tmp_path / "base", {"store.ts": STORE}).grounds(found.symbol, found) == grounds


@pytest.mark.parametrize(
    ("body", "scored"),
    [
        ("test({ name: 'adds up', fn() { add() } })", "./testing/deno.ts: adds up"),
        ("Deno.test({ name, fn() {} })\nDeno.test('adds up', () => add())", "./sum.tests.ts: adds up"),
        ("ruleTest({ rule: add, cases: [{ testName: 'adds up' }] })", "Sum Rule adds up"),
        ("ruleTest('adds up', add)", "adds up"),
        ("export const testAdds = () => add()\nexport const testOther = () => {}", "sum.testAdds"),
    ],
    ids=["wrapper", "shorthand", "cases", "helper", "exports"],
)
def test_a_test_that_other_code_declares_is_scored(tmp_path, body, scored):
    files = {
        "task.md": "",
        "specgap.toml": f"[task]\nscored = ['{scored}']\n",
        "base/sum.ts": "export const one = 1\n",
        "tests/sum.tests.ts": f"import {{ add }} from './sum'\nimport {{ ruleTest }} from 'kit'\n{body}\n",
    }
    report = audit(write(tmp_path, files))
    assert not report["findings"]
    assert [(need["name"], need["blocked_tests"]) for need in report["needs"]] == [("add", 1)]


ALIASES = '{ /* a\n comment */ "compilerOptions": { "paths": { "@app/*": ["./src/*"] }, } }'


@pytest.mark.parametrize("is_solved", [False, True])
@pytest.mark.parametrize(
    ("specifier", "configuration", "broken"),
    [
        ("@app/sum", {"tsconfig.json": ALIASES[:-1]}, "tsconfig.json"),
        ("./all", {"tsconfig.json": ALIASES[:-1], "all.ts": "export * from '@app/sum'"}, "tsconfig.json"),
        (
            "@app/sum",
            {"tsconfig.json": '{"extends": "./shared"}', "shared.json": ALIASES[:-1]},
            "shared.json",
        ),
        ("#sum", {"package.json": '{\n"imports": {"#sum" "./src/sum.ts"}}'}, "package.json"),
        (
            "app/sum",
            {"package.json": '{"workspaces": ["src"]}', "src/package.json": "{\n,,"},
            "src/package.json",
        ),
        ("@app/sum", {"vite.config.ts": "export default {\nresolve: { alias: ] } }"}, "vite.config.ts"),
    ],
)
def test_broken_configuration_is_unchecked(tmp_path, specifier, configuration, broken, is_solved):
    files = {
        "task.md": "",
        "base/src/sum.ts": "export const one = 1\n",
        "tests/sum.test.ts": f"import {{ add }} from '{specifier}'\nit('adds', () => add())\n",
        **{f"base/{path}": text for path, text in configuration.items()},
        **({"solution/src/sum.ts": "export function add() {}\n"} if is_solved else {}),
    }
    report = audit(write(tmp_path, files))
    assert report["status"] == "incomplete"
    assert report["unchecked"] == [{"path": broken, "reason": "syntax error at line 2"}]


@pytest.mark.parametrize("text", ["{", "[]", ""])
def test_configuration_that_no_import_depends_on_may_be_broken(tmp_path, text):
    files = {
        "task.md": "",
        "base/tsconfig.json": text,
        "base/package.json": '{"devDependencies": {"vitest": "1"}}',
        "base/sum.ts": "export const one = 1\n",
        "tests/sum.test.ts": "import { it } from 'vitest'\nimport { one } from './sum'\nit('is', () => one)\n",
    }
    assert audit(write(tmp_path, files))["status"] == "clean"
