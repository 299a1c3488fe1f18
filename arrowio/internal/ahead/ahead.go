// Package ahead runs jobs on several cores, a few ahead of the one whose result is wanted.
package ahead

import "runtime"

// maxWorkers keeps memory flat on machines with many cores.
const maxWorkers = 8

// Queue runs jobs side by side and gives their results in order. It may be dropped at any time.
type Queue[T any] []chan T

// Full reports whether there are enough jobs to keep the cores busy.
func (q *Queue[T]) Full() bool { return len(*q) > min(runtime.GOMAXPROCS(0), maxWorkers) }

// Start runs a job on a goroutine of its own.
func (q *Queue[T]) Start(job func() T) {
	result := make(chan T, 1)
	*q = append(*q, result)
	go func() { result <- job() }()
}

// Take waits for the oldest job.
func (q *Queue[T]) Take() T {
	result := <-(*q)[0]
	*q = (*q)[1:]
	return result
}

// Each runs the jobs that next gives, until that is nil, and passes their results to use in order. An error of next
// waits for the jobs before it, so which error is returned does not depend on the number of cores.
func Each[T any](next func() (job func() T, _ error), use func(T) error) error {
	var running Queue[T]
	for {
		job, nextErr := next()
		isLast := job == nil || nextErr != nil
		if !isLast {
			running.Start(job)
		}
		for running.Full() || isLast && len(running) > 0 {
			if err := use(running.Take()); err != nil {
				return err
			}
		}
		if isLast {
			return nextErr
		}
	}
}
