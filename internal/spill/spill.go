// Package spill holds bytes that must be read more than once.
package spill

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sort"
	"sync"
)

const (
	// memoryLimit keeps everyday tables off the disk without showing in a large run's peak memory.
	memoryLimit = 16 << 20
	// Memory grows by blocks, so that nothing is copied and little is left unused.
	blockSize = 128 << 10
	// A file holds segmentSize bytes, or 1/segmentShare of all the bytes before it if that is more. So a
	// terabyte needs only a few hundred descriptors.
	segmentSize  = 32 << 20
	segmentShare = 32
)

// Buffer keeps its bytes in memory while they are few, then in private files that have no name.
// Reads may run concurrently with each other and with writes.
type Buffer struct {
	mutex    sync.Mutex
	dir      string
	blocks   [][]byte
	segments []segment
	writer   *bufio.Writer // to the last segment
	size     int64
}

// segment is a file of its own, because closing one is the portable way to give its space back.
type segment struct {
	start, end int64
	file       *os.File // nil once discarded
}

// New returns an empty buffer that spills into dir, or into the system's temporary folder.
func New(dir string) *Buffer {
	if dir == "" {
		dir = os.TempDir()
	}
	return &Buffer{dir: dir}
}

// Size is the number of bytes written.
func (b *Buffer) Size() int64 {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.size
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.segments == nil && b.size+int64(len(p)) <= memoryLimit {
		b.keepInMemory(p)
		return len(p), nil
	}
	written := 0
	for written < len(p) {
		if b.segments == nil || b.size == b.segments[len(b.segments)-1].end {
			if err := b.addSegment(); err != nil {
				return written, b.explain(err)
			}
		}
		room := b.segments[len(b.segments)-1].end - b.size
		n, err := b.writer.Write(p[written:][:min(int64(len(p)-written), room)])
		written += n
		b.size += int64(n)
		if err != nil {
			return written, b.explain(err)
		}
	}
	return written, nil
}

func (b *Buffer) keepInMemory(p []byte) {
	for len(p) > 0 {
		if b.size%blockSize == 0 {
			b.blocks = append(b.blocks, make([]byte, 0, blockSize))
		}
		last := &b.blocks[len(b.blocks)-1]
		n := min(len(p), blockSize-len(*last))
		*last = append(*last, p[:n]...)
		b.size += int64(n)
		p = p[n:]
	}
}

// addSegment starts the next file. The first one takes over what was in memory.
func (b *Buffer) addSegment() error {
	if b.writer == nil {
		b.writer = bufio.NewWriterSize(nil, 64<<10)
	}
	if err := b.writer.Flush(); err != nil {
		return err
	}
	file, err := createUnnamed(b.dir)
	if err != nil {
		return err
	}
	// Unbuffered, since what was readable in memory must stay readable.
	start := b.size
	for _, block := range b.blocks {
		if _, err := file.Write(block); err != nil {
			return errors.Join(err, file.Close())
		}
		start -= int64(len(block))
	}
	b.segments = append(b.segments, segment{start, start + max(segmentSize, start/segmentShare), file})
	b.blocks = nil
	b.writer.Reset(file)
	return nil
}

// Flush makes everything written so far readable.
func (b *Buffer) Flush() error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.writer == nil {
		return nil
	}
	return b.explain(b.writer.Flush())
}

// ReadAt reads bytes that were written before the last Flush.
func (b *Buffer) ReadAt(p []byte, offset int64) (int, error) {
	for read := 0; ; {
		at := offset + int64(read)
		source, start, end := b.locate(at)
		n, err := source.ReadAt(p[read:][:min(int64(len(p)-read), end-at)], at-start)
		read += n
		if err != nil || read == len(p) {
			return read, err
		}
	}
}

// locate returns what holds the bytes from start to end. They never change, so reading needs no lock.
func (b *Buffer) locate(offset int64) (source io.ReaderAt, start, end int64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if block := offset / blockSize; block < int64(len(b.blocks)) {
		return bytes.NewReader(b.blocks[block]), block * blockSize, (block + 1) * blockSize
	}
	i := sort.Search(len(b.segments), func(i int) bool { return b.segments[i].end > offset })
	if i == len(b.segments) {
		return bytes.NewReader(nil), 0, math.MaxInt64
	}
	return b.segments[i].file, b.segments[i].start, b.segments[i].end
}

// Discard frees as much as it can of the bytes from start to end, which nobody will read again. It does
// so in the background, since closing a file that the system has begun to flush waits for the disk.
func (b *Buffer) Discard(start, end int64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for i, s := range b.segments {
		if s.file != nil && s.start >= start && s.end <= end {
			b.segments[i].file = nil
			go func() { _ = s.file.Close() }() // its bytes are no longer wanted
		}
	}
}

// Close frees the memory or the disk space.
func (b *Buffer) Close() error {
	b.Discard(0, math.MaxInt64)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.blocks = nil
	return nil
}

func (b *Buffer) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot spool the input in %s (choose another folder with --tmp-dir): %w", b.dir, err)
}
