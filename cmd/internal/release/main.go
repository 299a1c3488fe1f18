//go:build release

// Command release builds the archives and wheels of `make dist`, from the top of the checkout. Its build tag
// keeps it out of `go install ./cmd/...`.
//
// Usage: release FOLDER VERSION OS/ARCH...
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/elmpipe/elmpipe/cmd/internal/app"
	"github.com/elmpipe/elmpipe/cmd/internal/manual"
	"github.com/elmpipe/elmpipe/stages/report"
	"github.com/elmpipe/elmpipe/stages/stage"
)

const versionVariable = "github.com/elmpipe/elmpipe/cmd/internal/app.version"

func main() {
	log.SetFlags(0)
	if len(os.Args) < 4 {
		log.Fatal("usage: release FOLDER VERSION OS/ARCH...")
	}
	if err := release(os.Args[1], os.Args[2], os.Args[3:]); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(folder, version string, platforms []string) (err error) {
	tools, err := os.MkdirTemp("", "elmpipe-release-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(tools)) }()
	tool, err := installNoticeTool(tools)
	if err != nil {
		return err
	}

	var sums bytes.Buffer
	for _, platform := range platforms {
		artifacts, err := makeArtifacts(version, platform, tool)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		for _, a := range artifacts {
			if err := writeFile(filepath.Join(folder, a.name), a.content); err != nil {
				return err
			}
			fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(a.content), a.name)
			fmt.Println(filepath.Join(folder, a.name))
		}
	}
	return writeFile(filepath.Join(folder, "SHA256SUMS"), sums.Bytes())
}

// artifact is a file of the release.
type artifact struct {
	name    string
	content []byte
}

// makeArtifacts returns a platform's archive and, if pip has a name for the platform, its wheel.
func makeArtifacts(version, platform, noticeToolPath string) (_ []artifact, err error) {
	system, arch, _ := strings.Cut(platform, "/")
	staging, err := os.MkdirTemp("", "elmpipe-release-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staging)) }()
	name := strings.Join([]string{"elmpipe", version, system, arch}, "-")
	top := filepath.Join(staging, name)
	if err := copyDocs(top); err != nil {
		return nil, err
	}
	// The oldest processors are named, in case the builder's own settings ask for newer ones.
	environment := append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch, "GOAMD64=v1", "GOARM64=v8.0")
	linkerFlags := "-s -w -X " + versionVariable + "=" + version
	if _, err := output(environment, "go", "build", "-trimpath", "-ldflags", linkerFlags, "-o", top+"/bin/", "./cmd/..."); err != nil {
		return nil, err
	}
	notices := filepath.Join(top, "share", "doc", "elmpipe", noticesFolder)
	if err := saveNotices(noticeToolPath, notices, environment); err != nil {
		return nil, err
	}
	if err := writeManual(top, version); err != nil {
		return nil, err
	}
	pack := tarGzip
	extension := ".tar.gz"
	program := "elmpipe"
	if system == "windows" {
		program = "elmpipe.exe"
		pack = zipped
		extension = ".zip"
	}
	content, err := pack(os.DirFS(staging))
	archive := artifact{name + extension, content}
	if err != nil || wheelPlatforms[platform] == nil {
		return []artifact{archive}, err
	}
	wheel, err := makeWheel(version, wheelPlatforms[platform], filepath.Join(top, "bin", program), notices)
	return []artifact{archive, wheel}, err
}

func copyDocs(top string) error {
	if err := copyMatches(top, ".", "README.md", "CHANGELOG.md"); err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(top, "docs"), os.DirFS("docs"))
}

func writeManual(top, version string) error {
	binaries, err := os.ReadDir(filepath.Join(top, "bin"))
	if err != nil {
		return err
	}
	var programs []string
	for _, binary := range binaries {
		programs = append(programs, strings.TrimSuffix(binary.Name(), ".exe"))
	}
	extras := app.Extras{NewReport: func() stage.Stage { return &report.Options{} }}
	files, err := manual.Files(extras.Reference(), programs, version, time.Now().Format(time.DateOnly))
	for path, content := range files {
		err = errors.Join(err, writeFile(filepath.Join(top, "share", path), content))
	}
	return err
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}
