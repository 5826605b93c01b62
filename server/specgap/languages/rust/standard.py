"""What the standard library declares, and what the best-known dependencies add to other types."""

import re
from importlib.resources import files


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TEXT = files(__package__).joinpath("standard.txt").read_text(encoding="utf-8")
_LISTS = {
    (kind, name): words(names) for kind, name, names in re.findall(r"(?m)^(\w+) (\w+):(.*(?:\n .*)*)", _TEXT)
}

TRAITS = {name: members for (kind, name), members in _LISTS.items() if kind == "trait"}
TYPES = {name: members for (kind, name), members in _LISTS.items() if kind == "type"}
# These are listed under the unsized type, but only a `Box` of it has them.
_BOXED = words("into_boxed_bytes into_string into_vec")
TYPES |= {"slice": TYPES["slice"] - _BOXED, "str": TYPES["str"] - _BOXED, "Box": TYPES["Box"] | _BOXED}
MACROS = _LISTS["other", "macros"]
MEMBERS = _LISTS["other", "members"].union(*TRAITS.values(), *TYPES.values())
NAMES = _LISTS["other", "types"].union(TRAITS, TYPES, words("cmp fmt fs io iter mem ops ptr slice thread"))
CRATES = frozenset({"std", "core", "alloc", "proc_macro", "test"})

PRIMITIVES = words("bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize")
PRELUDE = PRIMITIVES | words(
    """AsMut AsRef AsyncFn AsyncFnMut AsyncFnOnce Box Clone Copy Default DoubleEndedIterator Drop Eq Err
    ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Future Into IntoFuture IntoIterator Iterator
    None Ok Option Ord PartialEq PartialOrd Result Send Sized Some String Sync ToOwned ToString TryFrom
    TryInto Unpin Vec align_of align_of_val drop size_of size_of_val"""
)
DERIVES = words("Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd")

# What every type has, or may have for all that a name shows.
UNIVERSAL = words("borrow borrow_mut from into try_from try_into type_id")
# A trait that brings another with it, through a blanket impl.
IMPLIED = {"Display": "ToString", "Clone": "ToOwned", "Iterator": "IntoIterator", "Future": "IntoFuture"}
SUPERTRAITS = {
    "DoubleEndedIterator": ("Iterator",),
    "ExactSizeIterator": ("Iterator",),
    "FusedIterator": ("Iterator",),
    "BufRead": ("Read",),
    "Copy": ("Clone",),
    "Error": ("Debug", "Display"),
    "Eq": ("PartialEq",),
    "Ord": ("PartialOrd", "PartialEq"),
    "PartialOrd": ("PartialEq",),
}
POINTERS = words("Arc Box Cow LazyCell LazyLock ManuallyDrop MutexGuard Pin Rc Ref RefMut")
DEREFS = {"Vec": "slice", "String": "str", "PathBuf": "Path"}

# Traits of dependencies, with all their members.
OTHER_TRAITS = {
    "Serialize": frozenset({"serialize"}),
    "Deserialize": frozenset({"deserialize", "deserialize_in_place"}),
    "Archive": words("Archived Resolver resolve"),
    "JsonSchema": words("json_schema schema_id schema_name"),
    "RustcEncodable": words("encode"),
    "RustcDecodable": words("decode"),
    "Arbitrary": words("arbitrary arbitrary_take_rest arbitrary_with shrink size_hint"),
}
# How the types end that the derives of `derive_builder`, `typed-builder`, `bon` and `strum` declare.
DERIVED_SUFFIXES = ("Builder", "Discriminants", "Iter")
# What a dependency's import adds methods to, by the name of the trait or by the crate of a glob.
EXTENDS = {
    "Itertools": ("Iterator", "Range"),
    "IteratorRandom": ("Iterator", "Range"),
    "SliceRandom": ("slice", "Vec"),
    "IndexedRandom": ("slice", "Vec"),
    "Context": ("Option", "Result"),
    **dict.fromkeys(("Rng", "RngCore", "SeedableRng", "Strategy", *OTHER_TRAITS), ()),
    **dict.fromkeys(("proptest", "quickcheck", "rstest", "serde", "serde_test", "test_case"), ()),
}


def members_of(trait: str) -> frozenset[str] | None:
    """None for a trait that is not known."""
    return TRAITS.get(trait, OTHER_TRAITS.get(trait))


def with_implied(trait: str) -> list[str]:
    traits = [trait, *SUPERTRAITS.get(trait, ())]
    return traits + [IMPLIED[each] for each in traits if each in IMPLIED]
