package choosek

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/elmpipe/elmpipe/stages/internal/numerics/mixture"
	"github.com/elmpipe/elmpipe/stages/stage"
)

func TestASweepTooLargeForMemoryIsRefusedWithTheLargestThatFits(t *testing.T) {
	widest := map[mixture.Covariance]int{mixture.Full: 512, mixture.Tied: 512, mixture.Diag: 65_536, mixture.Spherical: 65_536}
	for covariance, width := range widest {
		usage, _ := errors.AsType[stage.UsageError](checkMemory(covariance, width, 1, 256))
		remedy := regexp.MustCompile(`give --max-k (\d+) or less`).FindStringSubmatch(string(usage))
		if remedy == nil {
			t.Fatalf("%s: got %q", covariance, usage)
		}
		largest, _ := strconv.Atoi(remedy[1])
		if checkMemory(covariance, width, 1, largest) != nil || checkMemory(covariance, width, 1, largest+1) == nil {
			t.Errorf("%s: %d is not the largest --max-k that is allowed", covariance, largest)
		}
		if err := checkMemory(covariance, width, 1, bicMaxK); err != nil {
			t.Errorf("%s: the default range is refused: %v", covariance, err)
		}
	}
}

func TestARangeThatStartsHigherMayEndHigher(t *testing.T) {
	if err := checkMemory(mixture.Full, 512, 256, 256); err != nil {
		t.Errorf("a single k is refused: %v", err)
	}
	err := checkMemory(mixture.Full, 512, 250, 256)
	if err == nil || !strings.Contains(err.Error(), "give Options.MaxK 251 or less") {
		t.Errorf("got %v", err)
	}
}
