"""The many ways in which tests pin text, a line or two each. `fixtures/literal/` has whole tasks."""

import pytest

import specgap
from specgap.audit.lines import lines_of
from specgap.languages import language_of
from specgap.languages.sketch import sketch
from specgap.trees.commit import AbsentObject

PYTHON = ("m.py", "{}", "test_m.py", "from m import *\ndef test_a(self, capsys):\n    {}")
GO = (
    "m.go",
    "package m\n{}",
    "m_test.go",
    'package m\nimport "testing"\nfunc TestA(t *testing.T) {{\n{}\n}}',
)
TYPESCRIPT = ("m.tsx", "{}", "m.test.tsx", 'import * as m from "./m";\nit("a", async () => {{\n{}\n}});')
RUST = ("src/lib.rs", "{}", "tests/t.rs", "use m::*;\n#[test]\nfn a() {{\n{}\n}}")
JAVA = ("M.java", "class M {{\n{}\n}}", "MTest.java", "class MTest {{ @Test void a() {{\n{}\n}} }}")

# The language, the text, the solution, the test, and the gaps.
CASES = [
    (
        TYPESCRIPT,
        "expand the shorthands of the standard",
        'const ALL = {a: {of: ["a-x", "row-gap"]}, b: {}, c: {}, d: {}};\nexport const f = () => ALL;',
        'expect(m.f()).toEqual({"row-gap": 1})',
        [],
    ),
    (
        PYTHON,
        "print a marker at the end",
        'def f():\n    print("DONE")',
        'f()\nassert "DONE" in capsys.readouterr().out',
        ["DONE"],
    ),
    (
        PYTHON,
        "mark ignored files",
        'def f(n):\n    print(f"[SKIPPED] {n}")',
        'f("a")\nassert "[SKIPPED] a" in capsys.readouterr().out',
        ["SKIPPED"],
    ),
    (
        PYTHON,
        "sum it up at the end",
        'def f(n):\n    return f"Total: {n}"',
        'assert f(3) == "Total: 3"',
        ["Total"],
    ),
    (
        PYTHON,
        "say that it failed",
        'def f(n):\n    return {"status": "rejected"}',
        'assert f(3)["status"] == "rejected"',
        ["rejected", "status"],
    ),
    (
        PYTHON,
        "return summary statistics as a dict",
        'def f(n):\n    return {"count": len(n), "mean": 1, "unused": 2}',
        'r = f([3])\nassert r["count"] == 1\nassert r["mean"] == 1',
        ["count", "mean"],
    ),
    (
        PYTHON,
        "return a dict",
        'def f(n):\n    return {"a_id": n, "b_id": n, "c_id": n, "d_id": n, "e_id": n}',
        'assert set(f(1)) == {"a_id","b_id","c_id","d_id","e_id"}',
        ["a_id", "b_id", "c_id", "d_id", "e_id"],
    ),
    (
        PYTHON,
        "write a CSV with a header",
        'def f(n):\n    return "full_name,hired_on\\n" + n',
        'assert f("x").splitlines()[0] == "full_name,hired_on"',
        ["full_name,hired_on"],
    ),
    (
        PYTHON,
        "write a CSV with a header",
        'def f(w):\n    w.writerow(["emp_no","full_name","hired_on","dept_code"])',
        'assert f(1)[0] == ["emp_no","full_name","hired_on","dept_code"]',
        ["emp_no", "full_name", "hired_on", "dept_code"],
    ),
    (
        PYTHON,
        "write a CSV with a header",
        'def f(w):\n    w.writerow(["emp_no","full_name"])',
        'assert f(1) == "emp_no,full_name"',
        ["emp_no", "full_name"],
    ),
    (
        PYTHON,
        "refuse bad sizes",
        'def f(n):\n    raise ValueError("size %d must be positive" % n)',
        'with self.assertRaisesRegex(ValueError, "must be positive"):\n    f(-1)',
        ["must be positive"],
    ),
    (
        PYTHON,
        "refuse bad input",
        'def f(n):\n    raise ValueError("malformed input line")',
        'with pytest.raises(ValueError, match="malformed"):\n    f(-1)',
        ["malformed"],
    ),
    (
        PYTHON,
        "refuse negative input",
        'def f(n):\n    raise ValueError("amount is negative")',
        'with pytest.raises(ValueError, match="negative"):\n    f(-1)',
        [],
    ),
    (
        PYTHON,
        "refuse guests",
        'def f(n):\n    raise ValueError("Not permitted for guests")',
        'assert "not permitted" in str(e.value).lower()',
        ["not permitted"],
    ),
    (
        PYTHON,
        'raise ValueError("Unknown unit: <unit>")',
        'def f(n):\n    raise ValueError(f"Unknown unit: {n}")',
        'assert str(e.value) == "Unknown unit: kg"',
        [],
    ),
    (
        PYTHON,
        "The message is `cannot move X to Y`.",
        'def f(a,b):\n    raise ValueError(f"cannot move {a} to {b}")',
        'assert str(e.value) == "cannot move red to blue"',
        [],
    ),
    (
        PYTHON,
        "The message is `item X is out of stock`.",
        'def f(a):\n    raise ValueError(f"item {a} is not available")',
        'assert str(e.value) == "item pen is not available"',
        ["is not available"],
    ),
    (
        PYTHON,
        "return the `user_id`",
        'def f(a):\n    return {"userId": a}',
        'assert f(1)["userId"] == 1',
        ["userId"],
    ),
    (
        PYTHON,
        "add a `--dryrun` flag",
        'def f(p):\n    p.add_argument("--dry-run")',
        'f(["--dry-run"])',
        ["--dry-run"],
    ),
    (
        PYTHON,
        "add an option to print more",
        'def f(p):\n    p.add_argument("-v", "--verbose")',
        'run("tool --verbose x")',
        ["--verbose"],
    ),
    (
        PYTHON,
        "slugify it",
        'def f(a):\n    return "-".join(a.lower().split())',
        'assert f("Hello World") == "hello-world"',
        [],
    ),
    (
        PYTHON,
        "roman numerals",
        'N=[(10,"X"),(9,"IX"),(5,"V"),(4,"IV"),(1,"I")]\ndef f(a): ...',
        'assert f(9) == "IX"\nassert f(4) == "IV"',
        [],
    ),
    (
        PYTHON,
        "name the weekday",
        'def f(a):\n    if a==0: return "Monday"\n    return "March"',
        'assert f(0) == "Monday"',
        [],
    ),
    (PYTHON, "human readable sizes", 'def f(a):\n    return f"{a} KiB"', 'assert f(0) == "0 KiB"', []),
    (
        PYTHON,
        "read the token from the environment",
        'import os\ndef f():\n    return os.environ["APP_TOKEN"]',
        'with patch.dict(os.environ, {"APP_TOKEN": "x"}):\n    f()',
        ["APP_TOKEN"],
    ),
    (
        PYTHON,
        "add a tracing header",
        'def f(r):\n    r.headers["X-Request-Trace"] = "1"',
        'assert "X-Request-Trace" in f(1).headers',
        ["X-Request-Trace"],
    ),
    (
        PYTHON,
        "refuse when over the limit",
        'OVER = "quota exhausted"\ndef f(r):\n    raise E(OVER)',
        'assert e.value.args[0] == "quota exhausted"',
        ["quota exhausted"],
    ),
    (
        PYTHON,
        "add a state for review",
        'class S(Enum):\n    R = "in_review"\ndef f(): ...',
        'assert f().value == "in_review"',
        ["in_review"],
    ),
    (
        PYTHON,
        "log misses",
        'def f(k):\n    log.info("cache miss for %s", k)',
        'f("a")\nlog.info.assert_called_once_with("cache miss for %s", "a")',
        ["cache miss for"],
    ),
    (
        PYTHON,
        "give it a repr",
        'def f(k):\n    return f"Money(amount={k}, currency={k})"',
        'assert f(1) == "Money(amount=1, currency=1)"',
        ["Money(amount=1, currency"],
    ),
    (
        GO,
        "fail after Close",
        'import "errors"\nvar e = errors.New("pool is closed")\nfunc F() error { return e }',
        'if err := F(); err == nil || err.Error() != "pool is closed" {\nt.Fatalf("got %v", err)\n}',
        ["pool is closed"],
    ),
    (
        GO,
        "fail",
        'func F() error { return fmt.Errorf("line %d: bad header", 1) }',
        'want := "line 1: bad header"\nif got := F().Error(); got != want { t.Error(got) }',
        ["line 1: bad header"],
    ),
    (
        GO,
        "fail",
        'func F() error { return errors.New("too long") }',
        'for _, c := range []struct{a,b string}{{"x", "too long"}} { if F().Error() != c.b { t.Fail() } }',
        ["too long"],
    ),
    (
        GO,
        "limit recursion by a flag",
        'func F() error { fs.Int("max-depth", 0, "how deep"); return nil }',
        'run([]string{"-max-depth", "2"})\nF()',
        ["-max-depth"],
    ),
    (
        GO,
        "add a probe",
        'func F() error { mux.HandleFunc("GET /readyz", h); return nil }',
        'F()\nhttptest.NewRequest("GET", "/readyz", nil)',
        ["/readyz"],
    ),
    (
        GO,
        "count failures in a metric",
        'var c = Opts{Name: "jobs_failed_total", Help: "Failed jobs"}\nfunc F() error { return nil }',
        'F()\nif !strings.Contains(body, "jobs_failed_total 1") { t.Fatal(body) }',
        ["jobs_failed_total"],
    ),
    (
        GO,
        "say when to retry",
        'type r struct { A int `json:"retry_in"` }\nfunc F() error { return nil }',
        'F()\nif _, ok := m["retry_in"]; !ok { t.Fatal() }',
        ["retry_in"],
    ),
    (
        GO,
        "say when idle",
        'func F() error { fmt.Println("nothing to do"); return nil }',
        "}\nfunc ExampleF() {\nF()\n// Output: nothing to do",
        ["nothing to do"],
    ),
    (
        TYPESCRIPT,
        "refuse changes after checkout",
        'export function f(){ throw new Error("Cart is locked") }',
        'expect(() => m.f()).toThrow("Cart is locked")',
        ["Cart is locked"],
    ),
    (
        TYPESCRIPT,
        "give up late",
        "export function f(ms){ throw new Error(`timed out after ${ms}ms`) }",
        "await expect(m.f(5)).rejects.toThrow(/timed out after \\d+ms/)",
        ["timed out after"],
    ),
    (
        TYPESCRIPT,
        "give it a code",
        'export function f(){ throw Object.assign(new Error("x"), {code: "E_LOCKED"}) }',
        'expect(m.f()).toMatchObject({code: "E_LOCKED"})',
        ["E_LOCKED"],
    ),
    (
        TYPESCRIPT,
        "emit an event when an item is deleted",
        'export function f(e){ e.emit("item:removed") }',
        'e.on("item:removed", spy); m.f(e)',
        ["item:removed"],
    ),
    (
        TYPESCRIPT,
        "show a spinner",
        'export function f(e){ e.classList.add("is-loading") }',
        'm.f(e); expect(document.querySelector(".is-loading")).not.toBeNull()',
        ["is-loading"],
    ),
    (
        TYPESCRIPT,
        "add a close button",
        'export function f(){ return <button aria-label="Dismiss banner" role="button"/> }',
        'm.f(); fireEvent.click(screen.getByRole("button", {name: "Dismiss banner"}))',
        ["Dismiss banner"],
    ),
    (
        TYPESCRIPT,
        "say so when empty",
        'export function f(){ return "<p>No results</p>" }',
        'expect(m.f()).toMatchInlineSnapshot(`"<p>No results</p>"`)',
        ["No results"],
    ),
    (
        TYPESCRIPT,
        "remember the choice",
        'export function f(){ localStorage.setItem("app.theme", "x") }',
        'm.f(); expect(localStorage.getItem("app.theme")).toBe("x")',
        ["app.theme"],
    ),
    (
        TYPESCRIPT,
        "check the port",
        'export function f(){ throw new RangeError("port out of range") }',
        'assert.throws(() => m.f(), { message: "port out of range" })',
        ["port out of range"],
    ),
    (
        RUST,
        "fail when empty",
        '#[derive(Error)]\npub enum E { #[error("ran out of fuel at {0}")] A(u8) }\npub fn f() {}',
        'f(); assert!(e.to_string().contains("ran out of fuel"));',
        ["ran out of fuel"],
    ),
    (
        RUST,
        "fail on nothing",
        'pub fn f() -> Result<(), String> { Err("empty input".to_string()) }',
        'assert_eq!(f(), Err("empty input".to_string()));',
        ["empty input"],
    ),
    (
        RUST,
        "serialise",
        "#[derive(Serialize)]\nstruct A { unit_price: u8 }\npub fn f() {}",
        'assert_eq!(f(), json!({"unit_price": 1}));',
        ["unit_price"],
    ),
    (
        RUST,
        "serialise",
        '#[derive(Serialize)]\n#[serde(rename_all = "camelCase")]\nstruct'
        " A { unit_price: u8 }\npub fn f() {}",
        'assert_eq!(f()["unitPrice"], 1);',
        ["unitPrice"],
    ),
    (
        RUST,
        "continue after errors by a flag",
        "#[derive(Parser)]\nstruct A { #[arg(long)]\n keep_going: bool }\npub fn f() {}",
        'f(); cmd.arg("--keep-going").assert().success();',
        ["--keep-going"],
    ),
    (
        JAVA,
        "refuse twice",
        'static void f(){ throw new IllegalStateException(String.format("seat already taken: %s", 1)); }',
        'assertThatThrownBy(() -> M.f()).hasMessageContaining("seat already taken");',
        ["seat already taken"],
    ),
    (
        JAVA,
        "refuse twice",
        'static void f(){ throw new IllegalStateException("seat already taken"); }',
        'assertEquals("seat already taken", 1, M.f());',
        [],
    ),
    (
        JAVA,
        "add toString",
        'static String f(){ return "Point[x=" + 1 + "]"; }',
        'assertEquals("Point[x=1]", M.f());',
        ["Point[x"],
    ),
    (
        TYPESCRIPT,
        "add window functions",
        "export const f = (a) => `avg(${a})`",
        'expect(m.f("a")).toBe("avg(a) over ()")',
        [],
    ),
    (
        PYTHON,
        "read its answer",
        'def f(a):\n    return a["volumeInfo"]',
        'answer = {"items": [{"volumeInfo": 1}]}\nf(answer)',
        [],
    ),
    (
        PYTHON,
        "say that it is gone",
        'def f():\n    return "wiped for good"',
        'assert "wiped for good" in f() or "gone" in f()',
        [],
    ),
    (PYTHON, "refuse bad files", 'def f(a):\n    raise E("Invalid JSON")', 'f("{ invalid json }")', []),
    (
        PYTHON,
        "add a check",
        'def f():\n    return checks.Error("x", id="shop.E104")',
        'assert f() == checks.Error("x", id="shop.E104")',
        ["shop.E104"],
    ),
]


@pytest.mark.parametrize("case", CASES, ids=[case[1] for case in CASES])
def test_idiom(case, tmp_path):
    (source, as_source, test_file, as_test), text, solution, test, gaps = case
    files = {
        "task.md": text,
        "base/Cargo.toml": '[package]\nname = "m"\n',
        f"base/{source}": as_source.format(""),
        f"solution/{source}": as_source.format(solution),
        f"tests/{test_file}": as_test.format(test.replace("\n", "\n    ")),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    [task] = specgap.check(tmp_path)["tasks"]
    found = [need["name"] for need in task["needs"] if (need["kind"], need["status"]) == ("literal", "gap")]
    assert (task["error"], sorted(found)) == (None, sorted(gaps))


def test_adjacent_strings_have_nodes_for_their_holes():
    root = sketch(language_of("m.py").dialect("m.py"), b'x = f"{a}/" "b" f"{c}"')
    [string] = root.walk("string")
    assert [name.text for name in string.walk("name")] == ["a", "c"]


def test_a_file_that_a_partial_clone_lacks_has_no_lines():
    class Partial:
        def content_id(self, path):
            return "absent"

        def read(self, path):
            raise AbsentObject(path)

    assert not any(lines_of(Partial(), "big.snap"))
