"""What the Java fixtures cannot show: huge inputs, id spellings, neighbours and grounds."""

import pytest

from specgap.languages.java import Java
from specgap.languages.protocol import Missing, Neighbour
from specgap.tasks.folder import FolderTask
from specgap.trees.files import Files
from support import audit, gaps, rules, write

LONG = 3000
MAIN = "src/main/java/app"
TEST = "src/test/java/app/NodeTest.java"
NODE = "package app; public class Node { public Node next() { return this; } public static <T> T same(T value) { return value; } }"


def task(folder, members, base=None, solution=None, **files):
    test = f"package app;\nimport org.junit.Test;\nclass NodeTest {{\n{members}\n}}\n"
    sources = {
        f"{side}/{MAIN}/{name}.java": text
        for side, texts in (("base", {"Node": NODE, **(base or {})}), ("solution", solution or {}))
        for name, text in texts.items()
    }
    return write(folder, {"task.md": "", f"tests/{TEST}": test, **sources, **files})


def gaps_in(folder, body, **base):
    return gaps(audit(task(folder, f"@Test void runs() {{\n{body}\n}}", base)))


@pytest.mark.parametrize(
    "body",
    [
        "new Node()" + ".next()" * LONG + ".last();",
        "var n0 = new Node();\n"
        + "".join(f"var n{i + 1} = n{i}.next();\n" for i in range(LONG))
        + f"n{LONG}.last();",
        "String text = new Node().last()" + ' + "a"' * LONG + ";",
        "if (false) {}" + " else if (false) {}" * LONG + " else { new Node().last(); }",
    ],
    ids=["calls", "variables", "sum", "else-if"],
)
def test_a_long_chain_is_followed_to_its_end(tmp_path, body):
    assert gaps_in(tmp_path, body) == ["last"]


@pytest.mark.parametrize(
    "deep",
    [
        "int n = " + "(" * LONG + "1" + ")" * LONG + ";",
        "Node.same(" * LONG + "new Node()" + ")" * LONG + ".next();",
        "Runnable r = " + "() -> " * LONG + "1;",
        "new Object() { void m() { " * 500 + "} };" * 500,
        "".join(f"class C{i} {{ " for i in range(500)) + "}" * 500,
        "java.util.List<" * 500 + "Node" + ">" * 500 + " list = null; list.get(0).get(0);",
    ],
    ids=["parentheses", "arguments", "lambdas", "anonymous", "classes", "types"],
)
def test_deep_nesting_hides_nothing_after_it(tmp_path, deep):
    assert gaps_in(tmp_path, f"{deep}\nnew Node().last();") == ["last"]


def test_cycles_end(tmp_path):
    cyclic = {
        "A": "package app; class A extends B {}",
        "B": "package app; class B extends A {}",
        "C": "package app; import static app.C.D.*; class C<T extends T> extends C.D { static class D extends E {} T get() {} }",
    }
    assert gaps_in(tmp_path, "new A().last(); new C().get().other(); new C().other();", **cyclic) == ["last"]


def test_a_long_lineage_is_no_evidence(tmp_path):
    chain = "".join(f"class L{i} extends L{i + 1} {{}}\n" for i in range(LONG))
    base = {"L0": f"package app;\n{chain}class L{LONG} {{ void far() {{}} }}"}
    assert gaps_in(tmp_path, "new L0().far(); new Node().last();", **base) == ["last"]


def test_code_that_a_comment_seems_to_swallow_is_not_clean(tmp_path):
    report = audit(task(tmp_path, "// An old line end:\r@Test void runs() { new Node().last(); }"))
    assert report["status"] == "incomplete"


SUITE = """
    @Test void plain() { new Node().last(); }
    @Test void other() {}
    @org.junit.jupiter.params.ParameterizedTest void each(String value) {}
    class Inner { @Test void nested() {} }
"""


@pytest.mark.parametrize(
    ("ids", "blocked"),
    [
        (["app.NodeTest#plain"], 1),
        (["app.NodeTest.plain", "app.NodeTest::other"], 2),
        (["app.NodeTest#plain", "plain(app.NodeTest)", "NodeTest > plain()", "app.NodeTest.plain()"], 1),
        (["plain"], 1),
        ([f"{TEST}::plain"], 1),
        (["app.NodeTest$Inner#nested"], 1),
        (["nested(app.NodeTest$Inner)", "NodeTest > Inner > nested()", "app.NodeTest.Inner.nested"], 1),
        (["app.NodeTest#each[1]", "app.NodeTest#each(String)[2]", "app.NodeTest.each{String}[2]"], 2),
        (["each[0: a.b(c)](app.NodeTest)", "each[1](app.NodeTest)"], 2),
        (["NodeTest > each(String) > [1] a", "NodeTest > each(String) > [2] b"], 2),
        (["NodeTest > is shown by another name"], 1),
        (["app.NodeTest#[1] a", "app.NodeTest::is shown by another name"], 2),
        (["app.NodeTest"], 4),
        (["NodeTest"], 4),
        (["app.NodeTest$Inner"], 1),
    ],
)
def test_scored_ids(tmp_path, ids, blocked):
    files = {"specgap.toml": '[task]\nscored = "scored.txt"\n', "scored.txt": "\n".join(ids)}
    report = audit(task(tmp_path, SUITE, **files))
    assert [need["blocked_tests"] for need in report["needs"]] == [blocked]
    assert not rules(report)


@pytest.mark.parametrize(
    ("more", "blocked"), [("", 1), ("@Test @org.junit.jupiter.api.DisplayName void shown() {}", 2)]
)
def test_only_a_display_name_can_be_what_looks_like_a_misspelt_method(tmp_path, more, blocked):
    files = {"specgap.toml": '[task]\nscored = ["app.NodeTest#plain", "app.NodeTest#plane"]\n'}
    report = audit(task(tmp_path, SUITE + more, **files))
    assert [need["blocked_tests"] for need in report["needs"]] == [blocked]
    assert rules(report) == ([] if more else ["unmatched-test"])


@pytest.mark.parametrize(
    ("scored", "is_known"),
    [("app.HeirTest#plain", True), ("app.NodeTest#plane", False), ("other.NodeTest#plain", False)],
)
def test_an_id_names_the_class_that_runs_the_test(tmp_path, scored, is_known):
    files = {
        "specgap.toml": f'[task]\nscored = ["{scored}"]\n',
        "base/src/test/java/app/HeirTest.java": "package app; class HeirTest extends NodeTest {}",
    }
    assert (
        not rules(audit(task(tmp_path, "@Test void plain() { new Node().last(); }", **files)))
    ) == is_known


@pytest.mark.parametrize(
    ("path", "is_source", "is_test"),
    [
        ("a/src/main/java/app/TestUtil.java", True, False),
        ("a/src/main/java/app/test/resources/Util.java", True, False),
        ("a/src/test/java/app/testdata/Util.java", True, True),
        ("src/testFixtures/java/Util.java", True, True),
        ("src/integrationTest/java/Util.java", True, True),
        ("javatests/app/Util.java", True, True),
        ("src/app/NodeTest.java", True, True),
        ("src/app/Latest.java", True, False),
        ("src/test/resources/app/Input.java", False, True),
        ("core/testData/Input.java", False, False),
    ],
)
def test_paths(path, is_source, is_test):
    assert (Java().is_source(path), Java().is_test(path)) == (is_source, is_test)


def surroundings(folder, body, base, solution=None):
    """The neighbours and the grounds' cues of each need."""
    task(folder, f"@Test void runs() {{ {body} }}", base, solution)
    code = FolderTask(folder).code(Files(), None)
    before, after = Java().open(code.before), Java().open(code.after, is_solved=True)
    found = {}
    for use in before.references(TEST):
        if isinstance(answer := before.resolve(TEST, use), Missing):
            grounds = before.grounds(answer.symbol, after.resolve(TEST, use) if solution else None)
            found[use.name] = (before.neighbours(answer.symbol), {each.cue for each in grounds})
    return found


def test_neighbours_are_the_owners_own_members_or_the_packages_types(tmp_path):
    base = {
        "Job": "package app; class Job extends Node { private int size; Job() {} static class Builder { Builder size(int n) {} } }"
    }
    found = surroundings(tmp_path, "new Job().run(); new Job.Builder().name(); new Queue();", base)
    assert found["run"][0] == [Neighbour("size", "field", "int"), Neighbour("Builder", "type")]
    assert found["name"][0] == [Neighbour("size", "method", "Builder")]
    assert found["Queue"][0] == [Neighbour("Job", "type"), Neighbour("Node", "type")]


@pytest.mark.parametrize("is_solved", [True, False])
def test_a_method_of_a_known_supertype_has_a_ground(tmp_path, is_solved):
    base = {
        "Job": "package app; class Job {}",
        "Task": "package app; abstract class Task { abstract void start(); }",
    }
    solution = {
        "Job": "package app; class Job extends Task implements java.io.Closeable, Pausable { void start() {} public void close() {} public void pause() {} }",
        "Pausable": "package app; interface Pausable { void pause(); }",
    }
    body = "new Job().start(); new Job().close(); new Job().pause();"
    found = surroundings(tmp_path, body, base, solution if is_solved else None)
    cues = {name: cues for name, (_, cues) in found.items()}
    assert cues == {"start": {"Task"}, "close": {"Closeable", "AutoCloseable"}, "pause": set()}


@pytest.mark.parametrize("is_solved", [True, False])
def test_a_generated_accessor_has_its_field_as_ground(tmp_path, is_solved):
    head = "package app; @lombok.Getter @lombok.Builder class Job"
    solution = {"Job": f"{head} {{ int maxAge; boolean done; void setOwner() {{}} }}"}
    body = "new Job().getMaxAge(); new Job().isDone(); Job.builder().maxAge(1); new Job().setOwner();"
    found = surroundings(tmp_path, body, {"Job": f"{head} {{}}"}, solution if is_solved else None)
    cues = {name: cues for name, (_, cues) in found.items()}
    assert cues == {"getMaxAge": {"maxAge"}, "isDone": {"done"}, "maxAge": {"maxAge"}, "setOwner": set()}


def test_a_nested_type_moves_with_the_class_around_it(tmp_path):
    files = {
        "task.md": "Move `Locks` to the package `app`.",
        "base/src/main/java/old/Locks.java": "package old; public class Locks { public static class Held {} }",
        "solution/src/main/java/old/Locks.java": "package old;",
    }
    solution = {
        "Locks": "package app; public class Locks { public static class Held {} public static class Free {} }"
    }
    folder = task(tmp_path, "@Test void runs(Locks.Held held, Locks.Free free) {}", None, solution, **files)
    assert gaps(audit(folder)) == ["Free"]
