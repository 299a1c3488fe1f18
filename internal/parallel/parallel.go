// Package parallel spreads numbered jobs over threads.
package parallel

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
)

// Each calls run once for every job in [0, jobs), on up to threads goroutines.
// worker is below max(threads, 1) and names the goroutine, so that it can own
// scratch memory. Once ctx is cancelled no job starts, and Each returns ctx's
// error after the running ones have ended.
func Each(ctx context.Context, threads, jobs int, run func(worker, job int)) error {
	var taken atomic.Int64
	work := func(worker int) {
		for ctx.Err() == nil {
			job := int(taken.Add(1)) - 1
			if job >= jobs {
				return
			}
			run(worker, job)
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < min(threads, jobs); worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
	return ctx.Err()
}

// Steps runs steps that do not depend on each other, on up to threads goroutines. It returns the error of the
// first in the list that fails, so that the threads do not decide which is told.
func Steps(threads int, steps ...func() error) error {
	errs := make([]error, len(steps))
	// Each fails only when its context ends, and this one never does.
	_ = Each(context.Background(), threads, len(steps), func(_, step int) { errs[step] = steps[step]() })
	return cmp.Or(errs...)
}
