"""How the names of data files end. It is apart so that a task in a folder loads no container."""


def or_gzipped(*suffixes: str) -> tuple[str, ...]:
    return (*suffixes, *(f"{suffix}.gz" for suffix in suffixes))


LINES = or_gzipped(".jsonl", ".ndjson")
JSON = (*or_gzipped(".json"), *LINES)
CSV = or_gzipped(".csv", ".tsv")
PARQUET, ARROW = ".parquet", ".arrow"
