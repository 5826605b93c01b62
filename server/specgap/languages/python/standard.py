"""What the standard library and well-known distributions supply."""

import importlib
import re
import sys
import threading
from collections import abc, namedtuple
from functools import cache

# The audited project may run on an older or a newer Python than this one.
OTHER_VERSIONS = """
    __builtin__ aifc annotationlib asynchat asyncore audioop BaseHTTPServer cgi cgitb compression ConfigParser
    copy_reg cPickle crypt cStringIO distutils HTMLParser httplib imghdr imp lib2to3 pipes Queue smtpd
    SocketServer StringIO telnetlib tomllib urllib2 urlparse xmlrpclib
"""
MODULES = sys.stdlib_module_names | frozenset(OTHER_VERSIONS.split())

POPULAR = """
    _pytest aiofiles aiohttp aioresponses alembic anyio approvaltests arrow assertpy asynctest attr attrs
    betamax boto3 botocore bs4 cachetools celery click colorama cryptography cv2 dask dateutil ddt deepdiff
    dirty_equals django docutils dotenv factory faker fakeredis fastapi flaky flask flexmock freezegun fsspec
    google grpc h5py hamcrest httpretty httpx hypothesis inline_snapshot jax jinja2 jsonschema jwt loguru lxml
    markupsafe marshmallow matplotlib mock mockito mongomock more_itertools moto msgpack msgspec networkx nose
    nose2 numpy openpyxl orjson packaging pandas parameterized pendulum pexpect PIL pkg_resources polars
    psutil psycopg psycopg2 py pyarrow pydantic pyfakefs pygments pymongo pytest pytz redis requests
    requests_mock responses respx rich ruamel scipy seaborn setuptools shapely simplejson six sklearn
    snapshottest sortedcontainers sqlalchemy starlette structlog sympy syrupy tenacity tensorflow testfixtures
    testtools time_machine toml tomli toolz torch tornado tqdm transformers trio twisted typeguard typer ujson
    urllib3 uvicorn vcr websockets webtest werkzeug xarray yaml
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


def abstract_classes() -> tuple[str, ...]:
    return tuple(f"collections.abc.{name}" for name in abc.__all__)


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
    return _members_of(_classes_in(COMMON))


@cache
def inheritable(class_name: str) -> frozenset[str]:
    """The members that a new class may owe to a standard base class.

    Any class may derive from a container, an exception, an enum or a thread. One that derives from anything
    else is as a rule named after it: `JsonFormatter`, `RetryQueue`.
    """
    noun = _last_word(class_name)
    namesakes = {cls for cls in _classes_in(COMMON) if _last_word(cls.__name__) == noun}
    return _members_of(_classes_in(SEALED) | namesakes | {threading.Thread})


def _last_word(class_name: str) -> str:
    return re.split(r"(?=[A-Z][a-z])", class_name)[-1]


def _classes_in(names: frozenset[str]) -> set[type]:
    modules = map(importlib.import_module, names)
    return {item for module in modules for item in vars(module).values() if isinstance(item, type)}


def _members_of(classes: set[type]) -> frozenset[str]:
    names = frozenset().union(*map(members, classes))
    return frozenset(name for name in names if name[0].islower()) | members(RECORDS["typing.NamedTuple"])
