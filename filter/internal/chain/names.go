package chain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/elmpipe/elmpipe/filter/internal/pick"
	"github.com/elmpipe/elmpipe/stages/stage"
)

// RoleSegment is the role of the column of the clusters' names. The engine appends it itself.
const RoleSegment = "segment"

// maxNameBytes bounds what a name adds to every row.
const maxNameBytes = 256

// CheckName returns an error if a cluster cannot have that name.
func CheckName(name string) error {
	if name == "" || len(name) > maxNameBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("the name %.40q must be 1 to %d bytes of UTF-8, without control characters", name, maxNameBytes)
	}
	return nil
}

// Clusters returns the column of clusters that the step appends, if it has one.
func (s Step) Clusters() (stage.Field, bool) { return pick.Latest(s.Outputs, stage.RoleCluster) }

func (s Step) validateNames() error {
	if _, ok := s.Clusters(); !ok && len(s.Names) > 0 {
		return fmt.Errorf("it has %d names but no clusters", len(s.Names))
	}
	for _, name := range s.Names {
		if err := CheckName(name); err != nil {
			return err
		}
	}
	return nil
}
