"""What the standard library and well-known distributions supply."""

import importlib
import sys
from collections import namedtuple
from functools import cache

# The audited project may run on an older or a newer Python than this one.
OTHER_VERSIONS = """
    __builtin__ aifc annotationlib asynchat asyncore audioop BaseHTTPServer cgi cgitb compression ConfigParser
    copy_reg cPickle crypt cStringIO distutils HTMLParser httplib imghdr imp lib2to3 pipes Queue smtpd
    SocketServer StringIO telnetlib tomllib urllib2 urlparse xmlrpclib
"""
MODULES = sys.stdlib_module_names | frozenset(OTHER_VERSIONS.split())

POPULAR = """
    _pytest aiohttp anyio attr attrs boto3 botocore bs4 click cv2 dateutil django dotenv fastapi flask
    freezegun httpx hypothesis jax jinja2 lxml matplotlib mock networkx nose numpy pandas parameterized PIL
    pkg_resources polars psutil py pydantic pytest pytz requests responses scipy setuptools six sklearn
    sqlalchemy sympy tensorflow toml tomli torch trio yaml
"""
DISTRIBUTED = frozenset(POPULAR.split())

# Only these are ever imported, to list their classes' members. Those of the first group add none at run time.
SEALED = frozenset({"builtins", "abc", "collections", "collections.abc", "enum", "typing"})
COMMON = SEALED | {
    *("argparse", "configparser", "contextlib", "datetime", "decimal", "io", "json", "logging"),
    *("pathlib", "queue", "re", "string", "subprocess", "threading", "unittest", "unittest.mock"),
}

RARER = """
    ast asyncio cmd code codecs concurrent.futures csv doctest email.message fractions gettext html.parser
    http.client http.cookiejar http.cookies http.server importlib.abc logging.handlers numbers optparse pickle
    pprint random reprlib shlex socket socketserver tarfile textwrap types urllib.request uuid weakref zipfile
"""
INSPECTED = COMMON | frozenset(RARER.split())

RECORDS: dict[str, type] = {"typing.NamedTuple": namedtuple("Record", ""), "typing.TypedDict": dict}


@cache
def class_named(dotted: str) -> type | None:
    module, _, name = dotted.rpartition(".")
    if dotted in RECORDS or module not in INSPECTED:
        return RECORDS.get(dotted)
    found = getattr(importlib.import_module(module), name, None)
    found = getattr(found, "__origin__", found)
    return found if isinstance(found, type) else None


def is_sealed(dotted: str) -> bool:
    return dotted.rpartition(".")[0] in SEALED


@cache
def members(cls: type) -> frozenset[str]:
    """A class's attributes, with the names that its constructors touch."""
    names = set(dir(type(cls)))
    for ancestor in cls.__mro__:
        names.update(vars(ancestor))
        code = getattr(vars(ancestor).get("__init__"), "__code__", None)
        names.update(code.co_names if code else ())
    return frozenset(names)


@cache
def vocabulary() -> frozenset[str]:
    """The members that an object of unknown type may owe to the standard library."""
    modules = map(importlib.import_module, COMMON)
    classes = {item for module in modules for item in vars(module).values() if isinstance(item, type)}
    names = frozenset().union(*map(members, classes))
    return frozenset(name for name in names if name[0].islower()) | members(RECORDS["typing.NamedTuple"])
