package app

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// Go lets garbage grow as large as the live heap. Ours is mostly numbers, which cost the collector next to
	// nothing, so a large heap gets only garbageBytes, or leastGarbagePercent of its size if that is more.
	garbageBytes        = 56 << 20
	leastGarbagePercent = 20
)

// limitGarbage sets the collector's pace, and does so again after each collection. It yields to the user's GOGC.
func limitGarbage() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * garbageBytes / max(garbageBytes, live[0].Value.Uint64())
	debug.SetGCPercent(max(int(percent), leastGarbagePercent))
	// Nothing refers to this pointer, so the next collection runs its cleanup.
	runtime.AddCleanup(new(*byte), func(struct{}) { limitGarbage() }, struct{}{})
}
