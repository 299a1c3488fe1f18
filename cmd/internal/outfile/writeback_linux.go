package outfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriteBack sets the disk to work while the run goes on, which leaves the final Sync little to wait for.
func startWriteBack(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // Sync reports any failure to write
}
