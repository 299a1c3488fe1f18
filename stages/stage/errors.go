package stage

import (
	"fmt"

	"github.com/elmpipe/elmpipe/internal/remedy"
)

// UsageError says that the options are at fault, not the data. A command exits with code 2.
type UsageError string

func (e UsageError) Error() string { return remedy.Text(string(e)) }

// Usagef formats a UsageError.
func Usagef(format string, args ...any) error {
	return UsageError(fmt.Sprintf(format, args...))
}

// GateError says that the result is whole but fell short of a bar that the user set.
// A command exits with code 3.
type GateError string

func (e GateError) Error() string { return remedy.Text(string(e)) }
