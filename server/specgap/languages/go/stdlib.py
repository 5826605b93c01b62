"""The little that is known about Go's own names, since no toolchain is asked."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


BASIC_TYPES = _names(
    "any bool byte comparable complex64 complex128 float32 float64 int int8 int16 int32 int64 rune string "
    "uint uint8 uint16 uint32 uint64 uintptr"
)
PREDECLARED = BASIC_TYPES | _names(
    "_ append cap clear close complex copy delete error false imag iota len make max min new nil panic print "
    "println real recover true"
)

# An undeclared `strings` in `strings.Cut` is an import that is yet to be typed, not a hidden name.
PACKAGE_NAMES = _names(
    "assert atomic base64 big binary bufio bytes cmp context csv debug errors exec filepath flag fmt fs gzip "
    "hex http httptest io ioutil iter json log maps math net netip os path rand reflect regexp require "
    "runtime sha256 slices slog sort sql strconv strings sync syscall template testing time tls unicode "
    "unsafe url utf8 x509 xml"
)

STANDARD_ROOTS = _names(
    "archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar "
    "flag fmt go hash html image index io iter log maps math mime net os path plugin reflect regexp runtime "
    "slices sort strconv strings structs sync syscall testing text time unicode unique unsafe weak"
)

MAP_TYPES = _names("net/http.Header net/textproto.MIMEHeader net/url.Values")

# The types that are embedded or implemented most often, with all their methods. None has an exported field.
# A type that embeds only these can still be said to lack a name.
INTERFACES = {
    name: _names(methods)
    for name, methods in {
        "error": "Error",
        "container/heap.Interface": "Len Less Pop Push Swap",
        "context.Context": "Deadline Done Err Value",
        "database/sql.Scanner": "Scan",
        "database/sql/driver.Valuer": "Value",
        "encoding.BinaryAppender": "AppendBinary",
        "encoding.BinaryMarshaler": "MarshalBinary",
        "encoding.BinaryUnmarshaler": "UnmarshalBinary",
        "encoding.TextAppender": "AppendText",
        "encoding.TextMarshaler": "MarshalText",
        "encoding.TextUnmarshaler": "UnmarshalText",
        "encoding/gob.GobDecoder": "GobDecode",
        "encoding/gob.GobEncoder": "GobEncode",
        "encoding/json.Marshaler": "MarshalJSON",
        "encoding/json.Unmarshaler": "UnmarshalJSON",
        "encoding/xml.Marshaler": "MarshalXML",
        "encoding/xml.Unmarshaler": "UnmarshalXML",
        "flag.Getter": "Get Set String",
        "flag.Value": "Set String",
        "fmt.Formatter": "Format",
        "fmt.GoStringer": "GoString",
        "fmt.Stringer": "String",
        "hash.Hash": "BlockSize Reset Size Sum Write",
        "io.ByteReader": "ReadByte",
        "io.ByteWriter": "WriteByte",
        "io.Closer": "Close",
        "io.ReadCloser": "Close Read",
        "io.ReadSeekCloser": "Close Read Seek",
        "io.ReadSeeker": "Read Seek",
        "io.ReadWriteCloser": "Close Read Write",
        "io.ReadWriteSeeker": "Read Seek Write",
        "io.ReadWriter": "Read Write",
        "io.Reader": "Read",
        "io.ReaderAt": "ReadAt",
        "io.ReaderFrom": "ReadFrom",
        "io.RuneReader": "ReadRune",
        "io.Seeker": "Seek",
        "io.StringWriter": "WriteString",
        "io.WriteCloser": "Close Write",
        "io.WriteSeeker": "Seek Write",
        "io.Writer": "Write",
        "io.WriterAt": "WriteAt",
        "io.WriterTo": "WriteTo",
        "io/fs.DirEntry": "Info IsDir Name Type",
        "io/fs.FS": "Open",
        "io/fs.File": "Close Read Stat",
        "io/fs.FileInfo": "IsDir ModTime Mode Name Size Sys",
        "io/fs.ReadDirFS": "Open ReadDir",
        "io/fs.ReadFileFS": "Open ReadFile",
        "io/fs.StatFS": "Open Stat",
        "log/slog.Handler": "Enabled Handle WithAttrs WithGroup",
        "log/slog.Leveler": "Level",
        "log/slog.LogValuer": "LogValue",
        "net.Addr": "Network String",
        "net.Conn": "Close LocalAddr Read RemoteAddr SetDeadline SetReadDeadline SetWriteDeadline Write",
        "net.Error": "Error Temporary Timeout",
        "net.Listener": "Accept Addr Close",
        "net/http.Flusher": "Flush",
        "net/http.Handler": "ServeHTTP",
        "net/http.Hijacker": "Hijack",
        "net/http.Pusher": "Push",
        "net/http.ResponseWriter": "Header Write WriteHeader",
        "net/http.RoundTripper": "RoundTrip",
        "sort.Interface": "Len Less Swap",
        "sync.Locker": "Lock Unlock",
    }.items()
}
CONCRETE_TYPES = {
    name: _names(methods)
    for name, methods in {
        "bytes.Buffer": "Available AvailableBuffer Bytes Cap Grow Len Next Peek Read ReadByte ReadBytes "
        "ReadFrom ReadRune ReadString Reset String Truncate UnreadByte UnreadRune Write WriteByte WriteRune "
        "WriteString WriteTo",
        "database/sql.DB": "Begin BeginTx Close Conn Driver Exec ExecContext Ping PingContext Prepare "
        "PrepareContext Query QueryContext QueryRow QueryRowContext SetConnMaxIdleTime SetConnMaxLifetime "
        "SetMaxIdleConns SetMaxOpenConns Stats",
        "database/sql.Tx": "Commit Exec ExecContext Prepare PrepareContext Query QueryContext QueryRow "
        "QueryRowContext Rollback Stmt StmtContext",
        "log.Logger": "Fatal Fatalf Fatalln Flags Output Panic Panicf Panicln Prefix Print Printf Println "
        "SetFlags SetOutput SetPrefix Writer",
        "log/slog.Logger": "Debug DebugContext Enabled Error ErrorContext Handler Info InfoContext Log "
        "LogAttrs Warn WarnContext With WithGroup",
        "net/http.ServeMux": "Handle HandleFunc Handler ServeHTTP",
        "os.File": "Chdir Chmod Chown Close Fd Name Read ReadAt ReadDir ReadFrom Readdir Readdirnames Seek "
        "SetDeadline SetReadDeadline SetWriteDeadline Stat Sync SyscallConn Truncate Write WriteAt "
        "WriteString WriteTo",
        "regexp.Regexp": "AppendText Copy Expand ExpandString Find FindAll FindAllIndex FindAllString "
        "FindAllStringIndex FindAllStringSubmatch FindAllStringSubmatchIndex FindAllSubmatch "
        "FindAllSubmatchIndex FindIndex FindReaderIndex FindReaderSubmatchIndex FindString FindStringIndex "
        "FindStringSubmatch FindStringSubmatchIndex FindSubmatch FindSubmatchIndex LiteralPrefix Longest "
        "MarshalText Match MatchReader MatchString NumSubexp ReplaceAll ReplaceAllFunc ReplaceAllLiteral "
        "ReplaceAllLiteralString ReplaceAllString ReplaceAllStringFunc Split String SubexpIndex SubexpNames "
        "UnmarshalText",
        "strings.Builder": "Cap Grow Len Reset String Write WriteByte WriteRune WriteString",
        "sync.Map": "Clear CompareAndDelete CompareAndSwap Delete Load LoadAndDelete LoadOrStore Range Store "
        "Swap",
        "sync.Mutex": "Lock TryLock Unlock",
        "sync.Once": "Do",
        "sync.RWMutex": "Lock RLock RLocker RUnlock TryLock TryRLock Unlock",
        "sync.WaitGroup": "Add Done Go Wait",
        "time.Duration": "Abs Hours Microseconds Milliseconds Minutes Nanoseconds Round Seconds String "
        "Truncate",
        "time.Time": "Add AddDate After AppendBinary AppendFormat AppendText Before Clock Compare Date Day "
        "Equal Format GoString GobDecode GobEncode Hour ISOWeek In IsDST IsZero Local Location "
        "MarshalBinary MarshalJSON MarshalText Minute Month Nanosecond Round Second String Sub Truncate UTC "
        "Unix UnixMicro UnixMilli UnixNano UnmarshalBinary UnmarshalJSON UnmarshalText Weekday Year YearDay "
        "Zone ZoneBounds",
    }.items()
}


def is_exported(name: str) -> bool:
    return name[:1].isupper()
