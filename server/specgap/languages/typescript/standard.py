"""Names that the language, Node and the test libraries supply."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NODE_MODULES = _words(
    """
    assert assert/strict async_hooks buffer child_process cluster crypto dgram dns dns/promises events fs
    fs/promises http http2 https module net os path path/posix path/win32 perf_hooks process querystring
    readline stream stream/promises stream/web string_decoder timers timers/promises tls tty url util
    util/types v8 vm worker_threads zlib
    """
)

GLOBALS = _words(
    """
    Array Buffer Date Error Intl JSON Map Math Number Object Promise QUnit Reflect RegExp Set String Symbol
    assert chai console describe document expect it jasmine jest navigator process sinon test vi $ _
    """
)

OBJECT_MEMBERS = _words(
    """
    constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf __proto__
    __esModule should
    """
)
FUNCTION_MEMBERS = frozenset({"apply", "bind", "call", "length", "name", "prototype"})

_ERROR = _words("captureStackTrace cause isError message name prepareStackTrace stack stackTraceLimit")
_COMPONENT = _words(
    """
    base componentDidCatch componentDidMount componentDidUpdate componentWillUnmount context contextType
    defaultProps displayName forceUpdate propTypes props refs render setState shouldComponentUpdate state
    """
)
BASES = {
    **dict.fromkeys(("Component", "PureComponent"), _COMPONENT),
    **dict.fromkeys(("Error", "RangeError", "ReferenceError", "SyntaxError", "TypeError"), _ERROR),
    "EventTarget": _words("addEventListener dispatchEvent removeEventListener"),
    "EventEmitter": _words(
        """
        addListener emit eventNames getMaxListeners listenerCount listeners off on once prependListener
        prependOnceListener rawListeners removeAllListeners removeListener setMaxListeners captureRejections
        defaultMaxListeners errorMonitor _events _eventsCount _maxListeners
        """
    ),
}
"""The members of the classes, of the platform and of React, that are extended most often."""

COMMON_MEMBERS = (
    OBJECT_MEMBERS
    | FUNCTION_MEMBERS
    | _words(
        """
    at concat entries every fill filter find findIndex findLast findLastIndex flat flatMap forEach includes
    indexOf join keys lastIndexOf map pop push reduce reverse shift slice some sort splice toReversed
    toSorted unshift values add clear delete get has set size then catch finally next done value charAt
    charCodeAt endsWith match matchAll padEnd padStart repeat replace replaceAll split startsWith substring
    toLowerCase toUpperCase trim toFixed test exec getTime toISOString toJSON message stack cause on once
    off emit addListener removeListener removeAllListeners listenerCount addEventListener
    removeEventListener dispatchEvent pipe parse safeParse Provider Consumer current props state setState
    render displayName componentDidMount componentDidUpdate componentWillUnmount mock mockClear mockReset
    mockRestore mockImplementation mockImplementationOnce mockReturnValue mockReturnValueOnce
    mockResolvedValue mockResolvedValueOnce mockRejectedValue mockRejectedValueOnce restore called
    calledOnce calledWith callCount
    """
    )
)
"""What a value whose type is not known may well get from the language or a library."""

COMMON_KEYS = _words(
    """
    foo bar baz qux quux hello world one two three first second key value name age test nested other some
    body cache credentials headers method mode redirect signal status statusText cause cwd encoding env
    recursive bubbles cancelable capture detail once passive children className style highWaterMark objectMode
    """
)
"""The keys of made-up data, and of the options that the platform declares."""
