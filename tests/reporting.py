"""Reports built by hand, for the tests of the formats."""

from pathlib import Path

from specgap.model import (
    Excerpt,
    Finding,
    Inherited,
    Need,
    Place,
    Reach,
    Report,
    Span,
    SpecgapError,
    Symbol,
    Unchecked,
    Waiver,
)

HOSTILE = (
    "=1+1;@SUM(A1) </title></style></script></pre><script>window.ran=1</script>"
    "\"'><img src=x onerror=window.ran=1> ` [a](javascript:ran=1) ![b](b.png) **c** | @team #12 {0} {{7*7}} %0A,"
    "\n::error::forged\r\n# heading \x1b[2J\u202e\ud800"
)


def need(name="Drain", status="gap", file=Path("pool_test.go"), **more):
    span = Span(6, 3, 6, 3 + len(name))
    fields = {
        "symbol": Symbol(name, "function", "pool", "pool"),
        "status": status,
        "rule": "hidden-name",
        "severity": "warning",
        "confidence": "certain",
        "uses": (Excerpt("pool/pool_test.go", span, f"p.{name}(0)", Place(file.absolute(), span)),),
        "tests": ("TestDrain",),
        "blocked_tests": 2,
        "interface": f"The package `pool` must declare the function `{name}`.",
        "passage": Excerpt("task.md", Span(1, 1, 1, 7), "A pool can be emptied.", None),
    }
    return Need(**fields | more)


def report(name, *needs, **more):
    home = Path("tasks", name).absolute()
    blocked = 2 * any(need.status == "gap" for need in needs)
    fields = {"home": home, "is_complete": True, "scored_tests": 10, "blocked_tests": blocked} | more
    return Report(name, manifest=home / "specgap.toml", needs=needs, **fields)


def heir_of(origin, *after):
    return {"after": after or (origin,), "inherited": (Inherited(origin, need().symbol, 5),)}


def mixed():
    """One task of each outcome."""
    return [
        report("flagged", need(reach=(Reach("heir", 5),)), repository="a/depot"),
        report("heir", **heir_of("flagged"), repository="a/depot"),
        report("fine", need(status="text"), repository="a/depot"),
        report("failed", errors=(SpecgapError("no commit `abc`"),), is_complete=False, repository="b/net"),
        report("partial", unchecked=(Unchecked("x_test.rb", "not read"),), is_complete=False),
        report("empty", is_complete=False),
    ]


def hostile():
    """Every text that a task's author controls."""
    place = Place(Path(HOSTILE.replace("\ud800", "")).absolute())
    excerpt = Excerpt(HOSTILE, Span(1, 2, 1, 9), HOSTILE, place)
    texts = {"uses": (excerpt,), "passage": excerpt, "interface": HOSTILE, "tests": (HOSTILE,)}
    return [
        report(
            HOSTILE,
            need(HOSTILE, reach=(Reach(f"{HOSTILE}2", 1),), **texts),
            need(HOSTILE, "waived", waiver=Waiver(HOSTILE, HOSTILE, place), **texts),
            need(HOSTILE, "convention", evidence=HOSTILE, **texts),
            findings=(Finding("unmatched-test", "warning", HOSTILE, place),),
            repository=HOSTILE,
            home=place.file,
        ),
        report(f"{HOSTILE}2", **heir_of(HOSTILE), unchecked=(Unchecked(HOSTILE, HOSTILE),), home=place.file),
        report(f"{HOSTILE}3", errors=(SpecgapError(HOSTILE, place),), home=place.file),
    ]
