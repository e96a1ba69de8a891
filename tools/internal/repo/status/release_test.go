package status

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// The releases on both sides of each end of each built-in range: a is affected, f fixed, n not affected, ? unknown.
const (
	always      = "1.17.17:? 1.18.0:a 1.37.3:a 1.37.4:?"
	from127     = "1.17.17:? 1.18.0:n 1.20.15:n 1.21.0:? 1.26.15:? 1.27.0:a 1.37.3:a 1.37.4:?"
	initCPUs    = "1.17.17:? 1.18.0:n 1.18.1:n 1.18.2:? 1.19.16:? 1.20.0:a 1.37.3:a 1.37.4:?"
	healthCheck = "1.17.17:? 1.18.0:n 1.23.17:n 1.24.0:? 1.24.17:? 1.25.0:n 1.25.9:n 1.25.10:a 1.26.0:n 1.26.4:n 1.26.5:a 1.27.0:n 1.27.1:n 1.27.2:a 1.37.4:? "
	sinceCheck  = healthCheck + "1.25.16:a 1.26.15:a 1.37.3:a"
)

var ends = map[string]string{
	"allocation-state-damaged":     from127,
	"cpu-checkpoint-atomic":        always,
	"cpu-empty-pool-restart":       "1.17.17:? 1.18.0:n 1.31.14:n 1.32.0:a 1.37.3:a 1.37.4:?",
	"cpu-full-cores-restart":       "1.17.17:? 1.18.0:n 1.21.14:n 1.22.0:? 1.27.2:? 1.27.3:a 1.36.8:a 1.36.9:? 1.37.0:f 1.37.3:f 1.37.4:?",
	"cpu-full-cores-reuse":         "1.17.17:? 1.18.0:n 1.21.14:n 1.22.0:? 1.27.2:? 1.27.3:a 1.37.3:a 1.37.4:?",
	"cpu-init-leak":                initCPUs,
	"cpu-init-placement":           initCPUs,
	"cpu-restart":                  "1.17.17:? 1.18.0:a 1.18.3:a 1.18.4:a 1.20.2:a 1.20.3:? 1.26.15:? 1.27.0:f 1.37.3:f 1.37.4:?",
	"cpu-restart-shared":           "1.17.17:? 1.18.0:n 1.20.2:n 1.20.3:? 1.26.15:? 1.27.0:a 1.37.3:a 1.37.4:?",
	"device-allocation-race":       "1.17.17:? 1.18.0:n 1.18.20:n 1.19.0:a 1.29.6:a 1.29.7:? 1.30.0-rc.1:? 1.30.0:f 1.37.3:f 1.37.4:?",
	"device-checkpoint-missing":    always,
	"device-checkpoint-order":      always,
	"device-checkpoint-unreadable": always,
	"device-checkpoint-v1":         "1.17.17:? 1.18.0:n 1.19.16:n 1.20.0:a 1.20.2:a 1.20.3:? 1.22.17:? 1.23.0:f 1.30.14:f 1.31.0:a 1.37.3:a 1.37.4:?",
	"device-hints-deadlock":        "1.17.17:? 1.18.0:n 1.18.20:n 1.19.0:? 1.19.16:? 1.20.0:a 1.37.3:a 1.37.4:?",
	"device-reservation-race":      always,
	"device-reuse-race":            always,
	"device-vanished-panic":        "1.17.17:? 1.18.0:n 1.33.13:n 1.34.0:a 1.37.3:a 1.37.4:?",
	"machine-changed":              always,
	"memory-checkpoint-atomic":     from127,
	"memory-init-restart":          from127,
	"pinning-state-damaged":        always,
	"plugin-call-retry":            always,
	"plugin-overlap":               "1.17.17:? 1.18.0:a 1.24.17:a 1.25.0:a 1.36.8:a 1.36.9:? 1.37.2:? 1.37.3:f 1.37.4:?",
	"plugin-same-socket":           "1.17.17:? 1.18.0:n 1.20.2:n 1.20.3:? 1.26.15:? 1.27.0:n 1.36.8:n 1.36.9:? 1.37.2:? 1.37.3:a 1.37.4:?",
	"pod-level-restart":            "1.17.17:? 1.18.0:n 1.35.12:n 1.36.0:a 1.37.3:a 1.37.4:?",
	"pod-resources-startup":        always,
	"retryable-admission":          always,
	"running-container-detection":  healthCheck + "1.25.13:a 1.25.14:f 1.25.16:f 1.26.8:a 1.26.9:f 1.26.15:f 1.27.5:a 1.27.6:f 1.37.3:f",
	"running-pod-detection":        sinceCheck,
	"running-pod-readmission":      always,
	"runtime-list-retry":           sinceCheck,
	"stale-active-pods":            "1.17.17:? 1.18.0:a 1.20.2:a 1.20.3:? 1.26.15:? 1.27.0:n 1.31.14:n 1.32.0:a 1.37.3:a 1.37.4:?",
	"stale-allocate-answer":        always,
	"stale-holders-at-startup":     always,
	"static-pod-retry":             always,
	"zero-device-request":          sinceCheck,
}

func TestEndsOfBuiltInRanges(t *testing.T) {
	repo := &series.Repo{FS: kubequilt.Files}
	states := map[string]series.State{"a": series.StateAffected, "f": series.StateFixed, "n": series.StateNotAffected, "?": series.StateUnknown}
	fixes, err := repo.Fixes()
	if err != nil {
		t.Fatal(err)
	}
	for _, fix := range fixes {
		ranges, err := repo.Ranges(fix)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range ranges {
			if from := fmt.Sprintf(" %s:", r.From[1:]); !strings.Contains(" "+ends[fix], from) {
				t.Errorf("%s: the range from %s has no case here", fix, r.From)
			}
		}
		for item := range strings.FieldsSeq(ends[fix]) {
			version, want, _ := strings.Cut(item, ":")
			if got := ranges.At("v" + version).Status; got != states[want] {
				t.Errorf("%s: v%s is %s, want %s", fix, version, got, states[want])
			}
		}
	}
}
