package plan

import "testing"

// rebootUnderDevicePod stands for a kubelet that fails a device pod at a reboot with its plugin away.
func rebootUnderDevicePod(steps []Step) (failedAt int, pod string) {
	m := NewModel(newest)
	for i, s := range steps {
		m.play(s)
		for _, p := range m.pods {
			if s.Kind.Reboots() && p.shape.Needs(GPU) > 0 && m.Supplies[GPU].Away {
				return i + 1, p.name
			}
		}
	}
	return 0, ""
}

func TestShrinkFindsTheFewStepsThatMatter(t *testing.T) {
	for seed := range uint64(testSeeds) {
		steps := Random(newest, seed, 2000)
		failedAt, pod := rebootUnderDevicePod(steps)
		trials := 0
		shrunk := Shrink(newest, steps[:failedAt], []string{pod}, func(candidate []Step) (int, bool) {
			trials++
			if _, err := Parse(newest, Lines(candidate)); err != nil {
				t.Fatalf("seed %d: a candidate cannot be played: %v", seed, err)
			}
			failedAt, _ := rebootUnderDevicePod(candidate)
			return failedAt, false
		})
		if at, _ := rebootUnderDevicePod(shrunk); at == 0 || at != len(shrunk) || len(shrunk) > 3 || trials > 40 {
			t.Errorf("seed %d: %d trials shrink %d steps to %q", seed, trials, failedAt, Lines(shrunk))
		}
	}
}

func TestShrinkStopsWhenTold(t *testing.T) {
	steps, trials := Random(newest, 1, 100), 0
	shrunk := Shrink(newest, steps, []string{"pod-2"}, func([]Step) (int, bool) {
		trials++
		return 0, true
	})
	if trials != 1 || len(shrunk) != len(steps) {
		t.Errorf("%d trials left %d steps", trials, len(shrunk))
	}
}
