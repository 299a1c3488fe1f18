package parallel

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestEveryJobRunsOnce(t *testing.T) {
	for _, threads := range []int{0, 1, 3, 200} {
		runs := make([]int, 100)
		byWorker := make([]int, max(threads, 1))
		err := Each(t.Context(), threads, len(runs), func(worker, job int) {
			runs[job]++
			byWorker[worker]++ // the race detector fails this if two goroutines share a number
		})
		if err != nil || slices.Min(runs) != 1 || slices.Max(runs) != 1 {
			t.Errorf("%d threads: error %v, runs %v", threads, err, runs)
		}
	}
}

func TestNoJobStartsAfterCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ran := 0
	err := Each(ctx, 1, 100, func(_, job int) {
		ran++
		if job == 4 {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) || ran != 5 {
		t.Errorf("error %v after %d jobs", err, ran)
	}
}

func TestStepsTellTheErrorOfTheFirstInTheList(t *testing.T) {
	first := errors.New("first")
	secondFailed := make(chan struct{})
	err := Steps(2, func() error {
		<-secondFailed
		return first
	}, func() error {
		defer close(secondFailed)
		return errors.New("second")
	})
	if !errors.Is(err, first) {
		t.Errorf("got %v", err)
	}
}
