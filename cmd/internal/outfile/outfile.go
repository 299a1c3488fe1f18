// Package outfile writes files and partitions that replace their old versions whole, or not at all.
package outfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/natefinch/atomic"
)

// Set is the files that one run writes. None replaces its old version until all are complete.
type Set struct {
	mu    sync.Mutex
	files []*File
	// folder is nil unless the run writes partitions.
	folder *Folder
}

// File is an output under way.
type File struct {
	file *os.File
	// path is as the user gave it, and target what it resolves to; "" for one that is written directly.
	path, target string
	// draft is the name of the unfinished file, while it has one.
	draft string
	// existing is the file, device or pipe that the path named at the start, or nil.
	existing fs.FileInfo
	// cached counts the bytes since the system was last asked to put some on the disk.
	cached int
}

// Create starts a file. A device, a pipe or a descriptor cannot be replaced, and is written directly.
func (s *Set) Create(path string) (*File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := &File{path: path}
	if err := f.open(); err != nil {
		return nil, explain(f.path, err)
	}
	clashes := slices.ContainsFunc(s.files, f.clashes)
	s.files = append(s.files, f) // also on a clash, so that Discard removes it
	if clashes {
		return nil, fmt.Errorf("two outputs go to %q; give each its own file", path)
	}
	return f, nil
}

// clashes reports whether one of two outputs would replace the other.
func (f *File) clashes(other *File) bool {
	if f.target != "" && other.target != "" && samePlace(f.target, other.target) {
		return true
	}
	return (f.target != "" || other.target != "") && os.SameFile(f.existing, other.existing)
}

// Shares reports whether this output goes to the file or pipe behind a stream. A device does not
// count, since a terminal or /dev/null loses nothing by it.
func (f *File) Shares(stream *os.File) bool {
	info, err := stream.Stat()
	return err == nil && info.Mode()&fs.ModeDevice == 0 && os.SameFile(f.existing, info)
}

func (f *File) open() error {
	f.existing, _ = os.Stat(f.path) // a missing file is fine, and any other error comes up again below
	target, err := Resolve(f.path)
	descriptor, isDescriptor := descriptorAt(target)
	switch {
	case isDescriptor:
		f.file, err = duplicate(descriptor, f.path)
	case f.existing != nil && !f.existing.Mode().IsRegular():
		f.file, err = os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND, 0)
	case err == nil:
		f.target = target
		err = f.openDraft()
	}
	return err
}

func (f *File) openDraft() (err error) {
	f.file, err = createUnnamed(filepath.Dir(f.target))
	if err != nil {
		f.draft = f.draftName()
		f.file, err = os.OpenFile(f.draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	if err == nil && f.existing != nil {
		_ = f.file.Chmod(f.existing.Mode().Perm()) // some file systems have no modes to keep
	}
	return err
}

func (f *File) draftName() string {
	return filepath.Join(filepath.Dir(f.target), ".elmpipe-"+rand.Text())
}

// Direct returns the stream that is written to, or nil for a file that is replaced.
func (f *File) Direct() *os.File {
	if f.target == "" {
		return f.file
	}
	return nil
}

func (f *File) Write(p []byte) (int, error) {
	const mostCached = 4 << 20
	n, err := f.file.Write(p)
	f.cached += n
	if f.cached >= mostCached && f.target != "" {
		startWriteBack(f.file)
		f.cached = 0
	}
	return n, explain(f.path, err)
}

func explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // its path is the draft's
	}
	return fmt.Errorf("cannot write %q: %w", path, err)
}

// finish gets the bytes onto the disk, under a draft name.
func (f *File) finish() error {
	if f.target != "" {
		if err := f.file.Sync(); err != nil {
			return err
		}
		if f.draft == "" {
			f.draft = f.draftName()
			if err := link(f.file, f.draft); err != nil {
				return err
			}
		}
	}
	return f.file.Close()
}

// Commit puts every file in place.
func (s *Set) Commit() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.files {
		if err := f.finish(); err != nil {
			return explain(f.path, err)
		}
	}
	if s.folder != nil {
		if err := s.folder.prepare(); err != nil {
			return err
		}
		if err := s.folder.publish(); err != nil {
			return err
		}
		s.folder = nil
	}
	for _, f := range s.files {
		if f.target != "" {
			if err := atomic.ReplaceFile(f.draft, f.target); err != nil {
				return explain(f.path, err)
			}
		}
	}
	s.files = nil
	return nil
}

// Discard removes whatever has not been committed. Any goroutine may call it.
func (s *Set) Discard() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.files {
		_ = f.file.Close() // the run has already failed, and says why
		if f.draft != "" {
			_ = os.Remove(f.draft)
		}
	}
	s.files = nil
	s.discardFolder()
}

// DiscardFolder leaves every partition as it is, whatever becomes of the files.
func (s *Set) DiscardFolder() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.discardFolder()
}

func (s *Set) discardFolder() {
	if s.folder != nil {
		s.folder.discard()
		s.folder = nil
	}
}
