"""The test frameworks that are made to be dot-imported, and the names that each may supply.

The patterns are wider than any one release, so that a new matcher is not taken for a hidden name.
"""

import re

_GOCHECK = (
    "C|Checker(Info)?|Comment(Interface|f)|(Deep)?Equals|(Error|Panic)?Matches|FitsTypeOf|HasLen|Implements"
    "|IsNil|List(All)?|Not(Nil)?|Panics|Result|Run(All|Conf)?|Suite|TestingT"
)
_GOMEGA = (
    r"(Be|Have|Match|Contain|Satisfy|Verify)([A-Z]\w*)?|\w*([Gg]omega|GOMEGA|Omega|Assertion|Default)\w*"
    r"|\w*(Eventually|Consistently|Expect|Polling|FailHandler|TestingT|WithT|StopTrying|TryAgain)\w*"
    "|And|ConsistOf|Equal|Not|Or|Panic(With)?|Receive|Succeed|Ω"
)
_GINKGO = (
    r"[FPX]?(Context|Describe(Table\w*)?|Entry|It|Measure|Specify|When)|\w*(Ginkgo|GINKGO)\w*"
    r"|\w*(Before|After)(All|Each|Suite)|\w*(Specs?|Node|Report|Reporter|Reporting|SemVer)([A-Z]\w*)?"
    r"|(Defer|PollProgress|Abort)\w*|\w*(Interception|OnFailure|Ordered)|Benchmarker|By|Done|EntryDescription"
    "|Fail|FlakeAttempts|Focus|GracePeriod|Labels?|MustPassRepeatedly|Offset|Pending|Serial|Skip|TableEntry"
)
_CONVEY = (
    r"(Should|Failure|Stack|SetDefault)[A-Z]\w*|\w*(Convey|ConsoleStatistics)|Assertion|C|Print(f|ln)?|Reset"
    "|(Skip)?So(Msg)?"
)
_EXPORTS = {
    "gopkg.in/check.v1": _GOCHECK,
    "github.com/go-check/check": _GOCHECK,
    "github.com/onsi/gomega": _GOMEGA,
    "github.com/onsi/ginkgo": _GINKGO,
    "github.com/onsi/ginkgo/v2": _GINKGO,
    "github.com/onsi/ginkgo/extensions/table": _GINKGO,
    "github.com/smartystreets/goconvey/convey": _CONVEY,
}


def may_export(import_path: str, name: str) -> bool:
    """Any other dependency may export any name."""
    return import_path not in _EXPORTS or re.fullmatch(_EXPORTS[import_path], name) is not None
