package vm

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Verify returns an error unless this process runs in a guest of this package, with no network card.
// Call it before starting a kubelet.
func Verify() error {
	flags, err := os.ReadFile("/proc/cmdline")
	if err != nil {
		return err
	}
	if !slices.Contains(strings.Fields(string(flags)), marker) {
		return errors.New("not in a kubequilt guest")
	}
	// Only an interface with hardware behind it has this link.
	if cards, _ := filepath.Glob("/sys/class/net/*/device"); len(cards) > 0 {
		return fmt.Errorf("the guest has a network card: %s", filepath.Dir(cards[0]))
	}
	return nil
}
