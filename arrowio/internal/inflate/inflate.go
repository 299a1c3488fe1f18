// Package inflate reads gzip and zstd input, and limits how far it may expand.
package inflate

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// The limits that docs/reference/formats.md states. The output may be freeBytes, plus maxRatio times the
// compressed bytes read so far. A small file can therefore not fill the disk that text is spooled on.
const (
	freeBytes = 256 << 20
	maxRatio  = 200
	// maxWindow is the memory that a zstd frame may ask for.
	maxWindow = 128 << 20
)

// The codecs, by the names of their commands.
const (
	gzipCodec = "gzip"
	zstdCodec = "zstd"
)

// Codec names the compression that input with this start has, or returns "".
func Codec(head string) string {
	// A zstd stream may start with a skippable frame, whose magic number has sixteen values.
	skippable := len(head) >= 4 && head[0]&0xf0 == 0x50 && head[1:4] == "\x2a\x4d\x18"
	switch {
	case strings.HasPrefix(head, "\x1f\x8b"):
		return gzipCodec
	case strings.HasPrefix(head, "\x28\xb5\x2f\xfd"), skippable:
		return zstdCodec
	}
	return ""
}

// Reader gives the bytes of all the members or frames of a compressed stream. It starts no goroutine,
// so it needs no closing.
type Reader struct {
	codec      string
	compressed *counter
	decoder    io.Reader
	expanded   int64
	err        error
}

// NewReader decompresses r with a codec that Codec has named.
func NewReader(r io.Reader, codec string) (_ *Reader, err error) {
	z := &Reader{codec: codec, compressed: &counter{in: r}}
	if codec == gzipCodec {
		z.decoder, err = gzip.NewReader(z.compressed)
	} else {
		z.decoder, err = zstd.NewReader(z.compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	}
	if err != nil {
		return nil, z.explain(err)
	}
	return z, nil
}

func (z *Reader) Read(p []byte) (int, error) {
	if z.err != nil {
		return 0, z.err
	}
	n, err := z.decoder.Read(p)
	z.expanded += int64(n)
	switch {
	case z.expanded > freeBytes+maxRatio*z.compressed.bytes:
		z.err = fmt.Errorf("over the limit on expansion: the %s data grows to more than %d MiB plus %d times its size; %s",
			z.codec, freeBytes>>20, maxRatio, z.remedy())
	case errors.Is(err, io.EOF):
		z.err = io.EOF
	case err != nil:
		z.err = z.explain(err)
	}
	return n, z.err
}

// Fault reads on for a while, and returns any fault of the compressed data. Damage often shows first as
// nonsense in the text, long before the checksum that names the true cause.
func (z *Reader) Fault() error {
	const lookAhead = 64 << 20
	if _, err := io.CopyN(io.Discard, z, lookAhead); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// explain never wraps the decoder's error, which a caller might take for the end of the input.
func (z *Reader) explain(err error) error {
	switch {
	case z.compressed.err != nil:
		return z.compressed.err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s data is cut short; copy or write the file again", z.codec)
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return fmt.Errorf("the zstd data is damaged, or over the limit of %d MiB on its window; "+
			"if you trust it, start the pipeline with `zstd -dc --long=31 FILE |`", maxWindow>>20)
	}
	return fmt.Errorf("the %s data is damaged (%s); copy or write the file again", z.codec, err.Error())
}

func (z *Reader) remedy() string {
	return "if you trust it, start the pipeline with `" + z.codec + " -dc FILE |`"
}

// counter counts the bytes of its input, and remembers a failure to read them.
type counter struct {
	in    io.Reader
	bytes int64
	err   error
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.in.Read(p)
	c.bytes += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		c.err = err
	}
	return n, err
}
