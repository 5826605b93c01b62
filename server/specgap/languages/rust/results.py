"""What the most used functions and methods of the standard library return."""

from collections.abc import Sequence

from specgap.languages.rust.standard import words
from specgap.languages.rust.types import UNKNOWN, Ty

_SEQUENCES = ("slice", "Vec", "VecDeque", "LinkedList", "BinaryHeap", "HashSet", "BTreeSet")
_MAPS = ("HashMap", "BTreeMap")
_CELLS = ("Mutex", "RwLock", "RefCell", "Cell", "OnceCell", "OnceLock")
_WRAPPERS = ("Box", "Rc", "Arc", "Pin", "ManuallyDrop", *_CELLS)


_COPIES = words("clone to_owned")
_UNWRAPS = words("expect unwrap unwrap_or unwrap_or_default unwrap_or_else unwrap_unchecked")
_KEEPS = words("as_mut as_ref cloned copied filter inspect inspect_err or or_else take replace")
_ITERATES = words("drain into_iter iter iter_mut")
_PICKS = words("back first first_mut front last last_mut peek pop pop_back pop_front")
_YIELDS = words(
    "find last max max_by max_by_key min min_by min_by_key next next_back nth nth_back peek reduce"
)
_SAME_ITEMS = words(
    "by_ref chain cloned copied cycle filter fuse inspect into_iter peekable rev skip skip_while "
    "step_by take take_while"
)
_NEW_ITEMS = words("flat_map flatten map_while scan")
_SPLITS = words("bytes char_indices chars chunks chunks_exact lines split split_whitespace splitn windows")
_CONSTRUCTORS = words("default from from_iter new with_capacity pin")
GIVE_ITEMS = words(
    "all and_then any filter filter_map find find_map flat_map for_each inspect is_ok_and is_some_and map "
    "map_or max_by_key min_by_key position retain skip_while sort_by_key take_while"
)
"""The methods that pass a closure each item of their receiver."""


def item_of(held: Ty) -> Ty:
    """What iterating over a standard type gives."""
    if held.head in _MAPS:
        return Ty("tuple", held.arguments[:2])
    is_listed = held.head in (*_SEQUENCES, "Iterator", "IntoIterator", "Range", "Option", "Result")
    return held.argument() if is_listed else UNKNOWN


def indexed(held: Ty) -> Ty:
    return held.argument(1) if held.head in _MAPS else held.argument() if held.head in _SEQUENCES else UNKNOWN


def of_function(path: Sequence[str], written: tuple[Ty, ...], arguments: Sequence[Ty]) -> Ty:
    """`written` are the type arguments of the path's last but one segment."""
    *_, owner, name = ("", *path)
    first = arguments[0] if arguments else UNKNOWN
    if name in ("Some", "Ok", "Err"):
        return Ty("Option" if name == "Some" else "Result", (UNKNOWN, first) if name == "Err" else (first,))
    if owner == "iter":
        return Ty("Iterator", (first if name in ("once", "repeat") else UNKNOWN,))
    if (owner == "mem" and name in ("take", "replace")) or name in ("clone", "black_box"):
        return first
    if name in _CONSTRUCTORS and owner[:1].isupper() and owner not in ("Default", "From", "FromIterator"):
        return Ty(owner, written or ((first,) if owner in _WRAPPERS and name in ("new", "pin") else ()))
    return UNKNOWN


def of_method(held: Ty, name: str, written: Ty, arguments: Sequence[Ty]) -> Ty:
    """`written` is the call's first type argument."""
    head, item = held.head, item_of(held)
    returned = arguments[-1].argument() if arguments and arguments[-1].head == "Fn" else UNKNOWN
    if name in _COPIES:
        return held
    if name == "to_string":
        return Ty("String")
    if head in ("Option", "Result"):
        return _of_fallible(held, name, returned)
    if head in ("Iterator", "Range"):
        return _of_iterator(item, name, written, returned)
    if name == "parse" and head == "str":
        return Ty("Result", (written,))
    if head in _CELLS:
        guard = Ty("Ref", held.arguments)
        return (
            Ty("Result", (guard,))
            if name in ("lock", "read", "write")
            else guard
            if "borrow" in name
            else UNKNOWN
        )
    if head in _WRAPPERS:
        return held.argument() if name in ("as_ref", "as_mut") else UNKNOWN
    if head in (*_SEQUENCES, *_MAPS, "str"):
        return _of_collection(held, name)
    return UNKNOWN


def _of_fallible(held: Ty, name: str, returned: Ty) -> Ty:
    value, error = held.argument(), held.argument(1)
    if name in _UNWRAPS:
        return value
    if name in _KEEPS:
        return held
    return {
        "unwrap_err": error,
        "expect_err": error,
        "ok": Ty("Option", (value,)),
        "err": Ty("Option", (error,)),
        "map": Ty(held.head, (returned, error)),
        "and_then": returned,
        **dict.fromkeys(("map_err", "ok_or", "ok_or_else"), Ty("Result", (value,))),
        **dict.fromkeys(("iter", "into_iter"), Ty("Iterator", (value,))),
    }.get(name, UNKNOWN)


def _of_iterator(item: Ty, name: str, written: Ty, returned: Ty) -> Ty:
    if name in _YIELDS:
        return Ty("Option", (item,))
    if name == "collect":
        return (
            Ty(written.head, (item,))
            if written.head in _SEQUENCES and written.argument().head is None
            else written
        )
    items = {
        "map": returned,
        "filter_map": returned.argument(),
        "enumerate": Ty("tuple", (Ty("usize"), item)),
        "zip": Ty("tuple", (item,)),
    }
    if name in items or name in _SAME_ITEMS or name in _NEW_ITEMS:
        return Ty("Iterator", (item if name in _SAME_ITEMS else items.get(name, UNKNOWN),))
    return UNKNOWN


def _of_collection(held: Ty, name: str) -> Ty:
    if name in _ITERATES:
        return Ty("Iterator", (item_of(held),))
    if name in _SPLITS:
        return Ty("Iterator")
    if name in ("keys", "into_keys", "values", "values_mut", "into_values"):
        return Ty("Iterator", (held.argument(0 if "keys" in name else 1),))
    if name in ("remove", "swap_remove") and held.head == "Vec":
        return held.argument()
    if name in _PICKS or name in ("get", "get_mut", "remove"):
        return Ty("Option", (indexed(held),))
    return held if name in ("as_slice", "as_mut_slice", "to_vec", "as_str", "trim") else UNKNOWN
