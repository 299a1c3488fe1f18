//go:build !linux

package outfile

import "os"

func startWriteBack(*os.File) {}
