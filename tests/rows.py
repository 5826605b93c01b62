"""Rows made from the sample Go task, and the containers that they are stored in."""

import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq

from support import GO_TASK, commit, git, part

GAPS = ["Drain", "defaultSize"]


class Depot:
    """The repository `acme/depot`, whose last commit holds the solution and the tests."""

    def __init__(self, repos):
        self.repos = repos
        self.path = repos / "acme/depot"
        self.base = commit(self.path, part(GO_TASK, "base"))
        self.fixed = commit(self.path, part(GO_TASK, "solution") | part(GO_TASK, "tests"))
        self.patch, self.test_patch = (
            git(self.path, "diff", self.base, "--", path) for path in ("pool/pool.go", "pool/pool_test.go")
        )

    def row(self, name="depot-1", **changes):
        return {
            "repo": "acme/depot",
            "instance_id": name,
            "base_commit": self.base,
            "patch": self.patch,
            "test_patch": self.test_patch,
            "problem_statement": 'Pools; "empty" them, café.\r\n',
            "hints_text": "`Drain` and defaultSize",
            "version": "1.10",
            "FAIL_TO_PASS": '["TestDrain"]',
            "PASS_TO_PASS": '["TestZero", "TestElsewhere"]',
        } | changes

    def pro(self, **changes):
        row = without(self.row(), "FAIL_TO_PASS", "PASS_TO_PASS", "hints_text") | {
            "problem_statement": json.dumps("# Pools\n\nEmpty them."),
            "requirements": json.dumps("- Add:\ndefaultSize"),
            "interface": json.dumps("No new interfaces are introduced"),
            "fail_to_pass": "['TestDrain', \"TestDrain/it's\"]",
            "pass_to_pass": '["TestElsewhere"]',
            "before_repo_set_cmd": f"git clean -fd \ngit checkout {self.fixed} -- pool/pool_test.go",
        }
        return row | changes

    def multi(self, **changes):
        result = {"run": "NONE", "test": "FAIL", "fix": "PASS"}
        return {
            "org": "acme",
            "repo": "depot",
            "number": 7,
            "title": "Add `Drain`",
            "body": "Adds `Drain` and defaultSize.",
            "base": {"label": "acme:main", "ref": "main", "sha": self.base},
            "resolved_issues": [
                {"number": 5, "title": "Empty a pool", "body": None},
                {"number": 6, "title": "Name the defaultSize", "body": "It is eight."},
            ],
            "fix_patch": self.patch,
            "test_patch": self.test_patch,
            "fixed_tests": {"TestDrain": result},
            "n2p_tests": {"TestDrain": result},
            "p2p_tests": {"TestElsewhere": result},
        } | changes


def without(row, *names):
    return {name: value for name, value in row.items() if name not in names}


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def table(rows, header=str, above="", **dialect):
    text = io.StringIO(above)
    text.seek(len(above))
    csv.writer(text, **dialect).writerows([map(header, rows[0]), *(row.values() for row in rows)])
    return text.getvalue().encode()


def parquet(rows, **options):
    stream = io.BytesIO()
    pq.write_table(rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows), stream, **options)
    return stream.getvalue()


def arrow(rows, new=pa.ipc.new_stream):
    stream, data = io.BytesIO(), pa.Table.from_pylist(rows).replace_schema_metadata({"huggingface": "{}"})
    with new(stream, data.schema) as writer:
        writer.write_table(data, max_chunksize=2)
    return stream.getvalue()


def spreadsheet(rows):
    """With a title, a header in words, empty rows and a byte order mark."""
    words = table(rows, lambda name: name.replace("_", " ").title(), 'Our "tasks;;\r\n;;\r\n', delimiter=";")
    return b"\xef\xbb\xbf" + words + b";;;\r\n\r\n"


CONTAINERS = {
    "rows.jsonl": jsonl,
    "spaced.jsonl": lambda rows: "\r\n\r\n".join(map(json.dumps, rows)).encode("utf-8-sig"),
    "tight.ndjson": lambda rows: "\n".join(json.dumps(r, separators=",:", ensure_ascii=False) for r in rows).encode(),
    "returns.jsonl": lambda rows: jsonl(rows).replace(b"\n", b"\r"),
    "rows.jsonl.gz": lambda rows: gzip.compress(jsonl(rows)),
    "zipped.jsonl": lambda rows: gzip.compress(jsonl(rows)),
    "array.jsonl": lambda rows: json.dumps(rows).encode(),
    "rows.json": lambda rows: json.dumps(rows, indent=2).encode(),
    "line.json.gz": lambda rows: gzip.compress(json.dumps(rows).encode()),
    "lines.json": jsonl,
    "objects.json": lambda rows: "".join(json.dumps(row, indent="\t") for row in rows).encode(),
    "rows.csv": table,
    "quoted.csv.gz": lambda rows: gzip.compress(table(rows, quoting=csv.QUOTE_ALL)),
    "rows.tsv": lambda rows: table(rows, delimiter="\t"),
    "bars.csv": lambda rows: table(rows, str.upper, "sep=|\n", delimiter="|"),
    "sheet.csv": spreadsheet,
    "test.parquet": lambda rows: parquet(rows, row_group_size=2),
    "stream.arrow": arrow,
    "file.arrow": lambda rows: arrow(rows, pa.ipc.new_file),
}  # fmt: skip
