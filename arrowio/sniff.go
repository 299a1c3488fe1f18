package arrowio

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/elmpipe/elmpipe/arrowio/internal/inflate"
	"github.com/elmpipe/elmpipe/arrowio/internal/ipc"
)

const (
	// magicBytes tell the binary formats apart. A live stream may not have sent more.
	magicBytes = 8
	// textBytes are looked at before input is taken for delimited text.
	textBytes = 512
)

// parquetHead includes the first byte of a Thrift structure, since "PAR1" could also name a CSV column.
const parquetHead = "PAR1\x15"

// encryptedParquetHead has, in place of that byte, the length of an encrypted header, whose high bytes are zero.
// A file whose footer is encrypted too starts with "PARE".
var encryptedParquetHead = regexp.MustCompile(`^PAR[1E](?s:.){0,3}[\x00\x15\x1c]`)

var errEmpty = errors.New("the input is empty: an upstream stage may have failed, or the file has no content")

// foreignFormats are those that users bring, and that would make no sense as delimited text. The first
// that matches counts.
var foreignFormats = []struct {
	matches      func(head string) bool
	name, remedy string
}{
	{func(head string) bool { return inflate.Codec(head) != "" }, "compressed twice", "unpack it once with gzip or zstd"},
	{startsWith("\xfd7zXZ\x00"), "xz-compressed", via("xz -dc FILE")},
	{startsWith("\x04\x22\x4d\x18"), "lz4-compressed", via("lz4 -dc FILE")},
	{matching(`^BZh[1-9]1AY&SY`), "bzip2-compressed", via("bzip2 -dc FILE")},
	{startsWith("\xd0\xcf\x11\xe0"), "an old Excel workbook (xls)", "save it as CSV, or run `soffice --headless --convert-to csv FILE`"},
	{matching(`(?s)^PK\x03\x04.*(\[Content_Types\]\.xml|_rels/|docProps/|xl/)`), "an Excel workbook (xlsx)", "save it as CSV, or " + viaDuckDB("read_xlsx")},
	{startsWith("PK\x03\x04"), "a zip archive", via("unzip -p FILE")},
	{startsWith("FEA1\x00"), "a version 1 Feather file", "write it again with pyarrow.feather.write_feather"},
	{startsWith("SQLite format 3\x00"), "an SQLite database", via("sqlite3 -csv -header FILE 'SELECT * FROM name'")},
	{startsWith("{elmpipe failed"), "the NDJSON output of an upstream stage that failed", "see its message"},
	{startsLikeJSON(`\[\s*`), "a JSON array, not one object a line", viaDuckDB("read_json")},
}

func startsWith(magic string) func(string) bool {
	return func(head string) bool { return strings.HasPrefix(head, magic) }
}

func matching(pattern string) func(string) bool { return regexp.MustCompile(pattern).MatchString }

// startsLikeJSON matches text, in UTF-8 or as its byte order mark says, that has an object after the given pattern.
func startsLikeJSON(before string) func(string) bool {
	matches := matching(`^\s*` + before + `\{\s*("([^"\\]|\\.)*"\s*:|\}\s*\{)`)
	return func(head string) bool {
		text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), head) // the head may end inside a character
		return matches(text)
	}
}

// isNDJSON looks past comments and a Markdown fence, so that the error about them is not one about CSV.
var isNDJSON = startsLikeJSON("((#|//|```).*\\n\\s*)*")

func via(command string) string { return "start the pipeline with `" + command + " |`" }

func viaDuckDB(reader string) string {
	return via(`duckdb -c "COPY (FROM ` + reader + `('FILE')) TO '/dev/stdout' (FORMAT csv)"`)
}

// sniff returns the format that the input starts like, or CSV for any delimited text.
func sniff(in *bufio.Reader) (Format, error) {
	head, err := peek(in, magicBytes)
	if err != nil {
		return "", err
	}
	if head == "" {
		return "", errEmpty
	}
	for _, f := range formats {
		switch {
		case f.magic == "":
		case strings.HasPrefix(head, f.magic), f.resembles != nil && f.resembles(head):
			return f.Format, nil
		case strings.HasPrefix(f.magic, head):
			return "", ipc.ErrCut
		}
	}

	head, err = peek(in, textBytes)
	if err != nil {
		return "", err
	}
	for _, foreign := range foreignFormats {
		if foreign.matches(head) {
			return "", fmt.Errorf("the input is %s; %s", foreign.name, foreign.remedy)
		}
	}
	if isNDJSON(head) {
		return NDJSON, nil
	}
	return CSV, nil
}

// peek returns fewer than n bytes only at the end of the input.
func peek(in *bufio.Reader, n int) (string, error) {
	head, err := in.Peek(n)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", fmt.Errorf("cannot read the input: %w", err)
	}
	return string(head), nil
}
