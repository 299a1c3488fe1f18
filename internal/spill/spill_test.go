package spill

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBytesSpanSegmentsAndOutliveADiscardBeforeThem(t *testing.T) {
	want := make([]byte, 2*segmentSize+1000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(want)
	b := New(t.TempDir())
	for _, part := range [][]byte{want[:5000], want[5000 : segmentSize+7], want[segmentSize+7:]} {
		if _, err := b.Write(part); err != nil {
			t.Fatal(err)
		}
	}
	if err := b.Flush(); err != nil {
		t.Fatal(err)
	}
	got := make([]byte, len(want)+1)
	if n, err := b.ReadAt(got, 0); !errors.Is(err, io.EOF) || !bytes.Equal(got[:n], want) {
		t.Errorf("read %d of %d bytes: %v", n, len(want), err)
	}

	const kept = segmentSize + 100
	b.Discard(0, kept)
	if _, err := b.ReadAt(got[:1], 0); err == nil {
		t.Error("the first segment was not freed")
	}
	if n, _ := b.ReadAt(got, kept); !bytes.Equal(got[:n], want[kept:]) {
		t.Errorf("read %d of the %d bytes that were kept", n, len(want)-kept)
	}
	if err := b.Close(); err != nil {
		t.Error(err)
	}
}

func TestBytesInMemorySpanBlocks(t *testing.T) {
	for _, size := range []int{0, blockSize, 3*blockSize + 5} {
		want := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(want)
		b := New("no such folder")
		for part := range slices.Chunk(want, blockSize*2/3) {
			if _, err := b.Write(part); err != nil {
				t.Fatal(err)
			}
		}
		got := make([]byte, size+1)
		for _, offset := range []int{0, size / 2, size} {
			if n, err := b.ReadAt(got, int64(offset)); !errors.Is(err, io.EOF) || !bytes.Equal(got[:n], want[offset:]) {
				t.Errorf("from %d, read %d of %d bytes: %v", offset, n, size, err)
			}
		}
	}
}
