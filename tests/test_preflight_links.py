"""Which assertions enforce an obligation, in each language."""

from textwrap import dedent

import pytest

from preflighting import TILL, about, card_of, warned

TEXT = "Add `{}`. It must reject a negative amount. It must reject an amount that exceeds the balance.\n"
PYTHON = {
    "task.md": TEXT.format("withdraw"),
    "base/till.py": "",
    "solution/till.py": TILL["solution/till.py"],
}
GO = {
    "task.md": TEXT.format("Withdraw"),
    "base/go.mod": "module example.com/till\n",
    "solution/till.go": """\
        package till

        import "errors"

        func Withdraw(balance, amount int) (int, error) {
            if amount < 0 {
                return 0, errors.New("amount is negative")
            }
            if amount > balance {
                return 0, errors.New("amount exceeds the balance")
            }
            return balance - amount, nil
        }
        """,
}
TYPESCRIPT = {
    "task.md": TEXT.format("withdraw"),
    "base/package.json": "{}",
    "solution/till.ts": """\
        export function withdraw(balance: number, amount: number) {
          if (amount < 0) throw new RangeError("amount is negative");
          if (amount > balance) throw new RangeError("amount exceeds the balance");
          return balance - amount;
        }
        """,
}
JAVA = {
    "task.md": TEXT.format("Till.withdraw"),
    "base/pom.xml": "<project/>",
    "solution/src/main/java/Till.java": """\
        public class Till {
          public static int withdraw(int balance, int amount) {
            if (amount < 0) throw new IllegalArgumentException("amount is negative");
            if (amount > balance) throw new IllegalArgumentException("amount exceeds the balance");
            return balance - amount;
          }
        }
        """,
}
RUST = {
    "task.md": TEXT.format("withdraw"),
    "base/Cargo.toml": '[package]\nname = "till"\n',
    "base/src/lib.rs": "",
    "solution/src/lib.rs": """\
        pub fn withdraw(balance: i32, amount: i32) -> Result<i32, String> {
            assert!(amount >= 0, "amount is negative");
            if amount > balance {
                return Err("amount exceeds the balance".into());
            }
            Ok(balance - amount)
        }
        """,
}
FILES = {
    "py": (PYTHON, "test_till.py", "import pytest\nfrom till import withdraw\n{}"),
    "go": (GO, "till_test.go", 'package till\n\nimport "testing"\n{}'),
    "ts": (TYPESCRIPT, "till.test.ts", 'import {{ withdraw }} from "./till";\n{}'),
    "java": (JAVA, "src/test/java/TillTest.java", "class TillTest {{\n{}}}\n"),
    "rs": (RUST, "tests/till.rs", "use till::withdraw;\n{}"),
}
OF_NEGATIVE = {
    "py message": """
        def test_bad():
            with pytest.raises(ValueError, match="is negative"):
                withdraw(5, low())
        """,
    "py rows": """
        @pytest.mark.parametrize("amount, error", [(2, None), (-1, ValueError)])
        def test_all(amount, error):
            if error:
                with pytest.raises(error):
                    withdraw(5, amount)
        """,
    "py helper": """
        def refused(*arguments):
            with pytest.raises(ValueError):
                withdraw(*arguments)

        def test_bad():
            refused(5, -1)
        """,
    "go guard": """
        func TestBad(t *testing.T) {
            if _, err := Withdraw(5, -1); err == nil {
                t.Fatal("wanted an error")
            }
        }
        """,
    "go rows": """
        func TestAll(t *testing.T) {
            cases := []struct {
                name    string
                amount  int
                wantErr bool
            }{
                {"exceeds nothing", 2, false},
                {"negative", -1, true},
            }
            for _, c := range cases {
                _, err := Withdraw(5, c.amount)
                if (err != nil) != c.wantErr {
                    t.Errorf("%s: %v", c.name, err)
                }
            }
        }
        """,
    "ts title": """
        it("refuses a negative amount", () => {
          expect(() => withdraw(5, low())).toThrow();
        });
        it("takes all of the balance", () => {
          expect(() => withdraw(5, 5)).not.toThrow();
        });
        """,
    "ts rows": """
        it.each([[-1], [-20]])("refuses %i", (given) => {
          expect(() => withdraw(5, given)).toThrow();
        });
        """,
    "java expected": """
        @Test(expected = IllegalArgumentException.class)
        public void bad() { Till.withdraw(5, -1); }
        """,
    "java catch": """
        @Test
        public void bad() {
          try {
            Till.withdraw(5, -1);
            fail();
          } catch (IllegalArgumentException wanted) {
          }
        }
        """,
    "rs should_panic": """
        #[test]
        #[should_panic]
        fn bad() { withdraw(5, -1).unwrap(); }
        """,
}


def task(language, tests):
    files, path, frame = FILES[language]
    return {**files, f"tests/{path}": frame.format(dedent(tests))}


@pytest.mark.parametrize("name", OF_NEGATIVE)
def test_a_test_of_one_refusal_leaves_the_other_unlinked(tmp_path, name):
    card = card_of(tmp_path, task(name.split()[0], OF_NEGATIVE[name]))
    negative, excess = about(card, "reject a negative"), about(card, "that exceeds")
    assert [each.message for each in negative.safeguards] == ["amount is negative"]
    assert [each.message for each in excess.safeguards] == ["amount exceeds the balance"]
    assert (negative.link, excess.link) == ("linked", "unlinked")
    assert warned(card) == [excess.text]


def test_a_failure_that_may_be_either_draws_no_warning(tmp_path):
    tests = "def test_bad():\n    with pytest.raises(ValueError):\n        withdraw(*bad())\n"
    card = card_of(tmp_path, task("py", tests))
    assert {each.link for each in card.obligations if each.origin == "text"} == {"unknown"}


IN_OTHER_WAYS = {
    "py rows alike": """
        @pytest.mark.parametrize("arguments", [(0, low()), (0, high())])
        def test_negative_or_worse(arguments):
            with pytest.raises(ValueError):
                withdraw(*arguments)
        """,
    "py inherited": "class TestTill(TillContract):\n    def test_rest(self):\n        assert withdraw(5, 2) == 3\n",
    "py doctest": "def test_docs():\n    assert doctest.testmod()[0] == 0\n",
    "go call": "func TestBad(t *testing.T) {\nif _, e := Withdraw(bad()); e == nil {\nt.Fatal(1)\n}\n}\n",
    "go return": """
        func TestBad(t *testing.T) {
            _, err := Withdraw(bad())
            if err != nil {
                return
            }
            t.Fatal("accepted")
        }
        """,
    "go switch": """
        func TestBad(t *testing.T) {
            if rest, _ := Withdraw(5, 2); rest != 3 {
                t.Fatal(rest)
            }
            switch _, got := Withdraw(bad()); got {
            case ErrAmount:
            default:
                t.Fatal(got)
            }
        }
        """,
    "go example": "func ExampleWithdraw() {\nfmt.Println(Withdraw(bad()))\n// Output: 0 no\n}\n",
    "rs not ok": "#[test]\nfn bad() {\nassert!(!withdraw(a(), b()).is_ok());\n}\n",
    "rs option": "#[test]\nfn bad() {\nassert_eq!(withdraw(a(), b()).ok(), wanted());\n}\n",
    "java group": """
        @Test void bad() {
          assertAll(
            () -> assertThrows(IllegalArgumentException.class, () -> Till.withdraw(5, -1)),
            () -> assertThrows(IllegalArgumentException.class, () -> Till.withdraw(5, 6)));
        }
        """,
}


@pytest.mark.parametrize("name", IN_OTHER_WAYS)
def test_a_refusal_that_may_be_tested_in_another_way_draws_no_warning(tmp_path, name):
    card = card_of(tmp_path, task(name.split()[0], IN_OTHER_WAYS[name]))
    assert about(card, "that exceeds").safeguards
    assert warned(card) == []


def test_a_result_that_is_ok_enforces_no_refusal(tmp_path):
    tests = "#[test]\nfn fine() {\nassert!(withdraw(5, 2).is_ok());\n}\n"
    assert len(warned(card_of(tmp_path, task("rs", tests)))) == 2


def test_a_status_ties_a_sentence_to_its_code_and_its_test(tmp_path):
    files = {
        "task.md": "Add `join`. Reject a blank form with 400. Guests must get 403.",
        "base/club.py": "",
        "solution/club.py": """\
            def join(form, role):
                if role != "member":
                    raise Problem(HTTPStatus.FORBIDDEN)
                if len(form) < 3:
                    raise Problem(400)
            """,
        "tests/test_club.py": "def test_one(client):\n    assert client.post('/', {})[0] == 400\n",
    }
    card = card_of(tmp_path, files)
    assert [each.condition for each in about(card, "Guests").safeguards] == ['role != "member"']
    assert warned(card) == ["Guests must get 403."]


def test_the_answer_no_may_be_a_refusal(tmp_path):
    files = {
        "task.md": "Add `vet`. A minor must be rejected.",
        "base/club.py": "",
        "solution/club.py": "def vet(age):\n    return {'ok': age > 17}\n",
        "tests/test_club.py": "from club import vet\ndef test_one():\n    assert vet(3) == {'ok': False}\n",
    }
    assert warned(card_of(tmp_path, files)) == []


def test_a_step_of_the_set_up_does_not_take_a_test_from_what_it_checks(tmp_path):
    files = {
        "task.md": "Add `Door`. Opening a locked door must raise `Stuck`. Locking an open door must raise `Stuck`.",
        "base/door.py": "",
        "solution/door.py": """\
            class Door:
                def open(self):
                    if self.locked:
                        raise Stuck("door is locked")
                def lock(self):
                    if self.opened:
                        raise Stuck("door is opened")
            """,
        "tests/test_door.py": """\
            from door import Door, Stuck
            def test_one():
                door = Door()
                door.open()
                with pytest.raises(Stuck):
                    door.lock()
            """,
    }
    card = card_of(tmp_path, files)
    assert [each.function for each in about(card, "Opening").safeguards] == ["open"]
    assert about(card, "Locking").link == "linked"


@pytest.mark.parametrize(
    ("body", "is_warned"),
    [
        ("assert tidy(rows) == [1]", True),
        ("assert tidy(rows) == [1]\n    assert tidy(rows) == [1]", False),
        ("tidy(rows, key(1))\n    assert rows == [1]", False),
        ("tidy(key(1), rows[:])\n    assert rows == [1]", False),
    ],
)
def test_what_shows_that_an_argument_is_kept(tmp_path, body, is_warned):
    files = {
        "task.md": "Add `tidy`. It must not mutate its input.",
        "base/rows.py": "",
        "solution/rows.py": "def tidy(rows, key=None):\n    rows = list(rows)\n    rows.sort()\n    return rows\n",
        "tests/test_rows.py": f"from rows import tidy\ndef test_one():\n    rows = [1]\n    {body}\n",
    }
    assert bool(warned(card_of(tmp_path, files))) == is_warned


@pytest.mark.parametrize(
    ("language", "tests", "name"),
    [
        (
            "ts",
            'describe("till", () => {\nit.each([1])("pays", (n) => { withdraw(5, n); });\n});',
            "till pays",
        ),
        ("rs", "#[test]\n// Why.\n#[should_panic]\nfn bad() {\nwithdraw(5, -1);\n}\n", "bad"),
    ],
)
def test_a_test_is_known_under_a_table_or_a_second_mark(tmp_path, language, tests, name):
    assert card_of(tmp_path, task(language, tests)).tests == (name,)


def test_another_type_of_error_enforces_neither(tmp_path):
    tests = "def test_bad():\n    with pytest.raises(TypeError):\n        withdraw(5, None)\n"
    assert len(warned(card_of(tmp_path, task("py", tests)))) == 2


def test_a_refusal_that_a_caller_catches_may_show_in_its_result(tmp_path):
    catching = "def can_pay(balance, amount):\n    try:\n        return withdraw(balance, amount) >= 0\n    except ValueError:\n        return 0\n"
    files = task("py", "from till import can_pay\ndef test_it():\n    assert can_pay(1, 9) == 0\n")
    files["solution/till.py"] = dedent(files["solution/till.py"]) + catching
    assert about(card_of(tmp_path, files), "that exceeds").link == "unknown"


def test_a_test_file_that_was_not_read_may_enforce_anything(tmp_path):
    card = card_of(tmp_path, {**TILL, "tests/till_test.rb": "withdraw(1, 9)\n"})
    assert about(card, "exceeds").link == "unknown"
    assert "till_test.rb" in card.unread[0]


def test_a_test_that_is_not_scored_enforces_nothing(tmp_path):
    card = card_of(tmp_path, {**TILL, "specgap.toml": '[task]\nscored = ["test_till.py::test_rest"]\n'})
    assert about(card, "negative").link == "unlinked"


def test_without_a_solution(tmp_path):
    card = card_of(tmp_path, {name: text for name, text in TILL.items() if not name.startswith("solution")})
    assert about(card, "negative").link == "linked"
    assert warned(card) == ["It must reject an amount that exceeds the balance."]
    assert "withdraw" in card.interface[0].name


@pytest.mark.parametrize(("more", "link"), [("", "unlinked"), ("    assert marks == [3, 1]\n", "linked")])
def test_a_copy_needs_a_look_at_the_argument(tmp_path, more, link):
    files = {
        "task.md": "Add `ranked(marks)`. It must not modify its argument.\n",
        "base/marks.py": "",
        "solution/marks.py": "def ranked(marks):\n    own = list(marks)\n    own.sort()\n    return own\n",
        "tests/test_marks.py": f"from marks import ranked\n\ndef test_it():\n    marks = [3, 1]\n    assert ranked(marks) == [1, 3]\n{more}",
    }
    copy = about(card_of(tmp_path, files), "not modify")
    assert (copy.link, [each.kind for each in copy.safeguards]) == (link, ["copy"])


@pytest.mark.parametrize(
    ("more", "link"),
    [("", "unlinked"), ('def test_kept():\n    assert open("fees.csv").read() == "1"\n', "linked")],
)
def test_a_protected_file_needs_a_test_that_reads_it(tmp_path, more, link):
    files = {**TILL, "task.md": "Do not modify `fees.csv`.\n", "base/fees.csv": "1"}
    card = card_of(tmp_path, {**files, "tests/test_more.py": more})
    assert (about(card, "fees").link, [each.name for each in card.assets]) == (link, ["fees.csv"])


@pytest.mark.parametrize(
    ("check", "link"),
    [
        ("isinstance(found, list)", "unlinked"),
        ("all(each.islower() for each in found)", "unlinked"),
        ('found == ["b"]', "linked"),
        ("isinstance(found, Tags)", "linked"),
    ],
)
def test_a_check_that_an_empty_result_meets_enforces_nothing(tmp_path, check, link):
    files = {
        "task.md": "Add `tags(line)`. It must return the words that follow a hash sign.\n",
        "base/notes.py": "",
        "solution/notes.py": "def tags(line):\n    return [word[1:] for word in line.split() if word[0] == '#']\n",
        "tests/test_notes.py": f"from notes import tags\n\ndef test_it():\n    found = tags('a #b')\n    assert {check}\n",
    }
    result = about(card_of(tmp_path, files), "must return")
    assert (result.link, [each.kind for each in result.safeguards]) == (link, ["result"])


def test_the_rows_on_one_line_are_listed_once(tmp_path):
    tests = """\
        import pytest
        from till import withdraw

        @pytest.mark.parametrize("amount", [-1, -2])
        def test_negative(amount):
            with pytest.raises(ValueError, match="amount is negative"):
                withdraw(5, amount)
        """
    card = card_of(tmp_path, {**PYTHON, "tests/test_till.py": tests})
    assert [each.code.span.line for each in about(card, "negative").assertions] == [4]
