package plan

import (
	"slices"
	"strings"
	"testing"
)

const testSeeds, testSteps = 12, 300

var newest = Target{Minor: 37, HasStock: true}

func whole(target Target, seed uint64, count int) []Step {
	steps := Random(target, seed, count)
	return append(steps, Closing(target, steps)...)
}

func TestPlanFollowsFromTheSeed(t *testing.T) {
	for seed := range uint64(testSeeds) {
		steps := Random(newest, seed, testSteps)
		if !slices.Equal(steps, Random(newest, seed, testSteps)) {
			t.Fatalf("seed %d gives two plans", seed)
		}
		if slices.Equal(steps, Random(newest, seed+1, testSteps)) {
			t.Fatalf("seeds %d and %d give one plan", seed, seed+1)
		}
		for _, count := range []int{1, 17, testSteps - 1} {
			if !slices.Equal(Random(newest, seed, count), steps[:count]) {
				t.Fatalf("seed %d: the plan of %d steps is no prefix", seed, count)
			}
		}
	}
}

// The test keeps its own books, so that a mistake in the model shows.
func TestTheNodeIsNeverOverbooked(t *testing.T) {
	for seed := range uint64(testSeeds) {
		live := map[string]Shape{}
		for i, s := range whole(newest, seed, testSteps) {
			delete(live, s.Replaces)
			if s.creates() {
				live[s.Subject] = s.Shape
			} else if s.Kind == DeletePod || s.Kind == ForceDeletePod {
				delete(live, s.Subject)
			}
			asked := map[string]int{}
			for _, shape := range live {
				if shape.Main > 0 && shape.Main <= Capacity[shape.Resource] {
					asked[shape.Resource] += max(shape.Init, shape.Main+shape.Sidecar+shape.Extra)
				}
				asked[shape.Second]++
				asked[shape.CPU]++
				if !shape.Static && !shape.Critical {
					asked["memory"] += shape.Memory
				}
			}
			if asked[GPU] > 6 || asked[NIC] > 3 || asked[Licence] > 4 || asked["memory"] > 100 || asked[Exclusive]*4+asked[Fraction] > 4 {
				t.Fatalf("seed %d, step %d (%s): the pods ask for %v", seed, i+1, s, asked)
			}
		}
	}
}

func TestEveryFaultIsMended(t *testing.T) {
	for seed := range uint64(testSeeds) {
		m, age := NewModel(newest), map[string]int{}
		steps := whole(newest, seed, testSteps)
		for i, s := range steps {
			m.play(s)
			for fault, lasts := range map[string]bool{
				"runtime": m.RuntimeDown, "API server": m.APIAway, "sandbox stops": m.StopsFail, "stock": m.RolledBack, "label": m.LabelGone,
				"kubelet": m.KubeletDown && !m.RuntimeDown, "gpu": m.Supplies[GPU].Away, "nic health": m.Supplies[NIC].Unhealthy,
			} {
				if age[fault]++; !lasts {
					age[fault] = 0
				}
				if age[fault] > 3*maxOutage || lasts && i == len(steps)-1 {
					t.Fatalf("seed %d, step %d: the fault %q has lasted %d steps", seed, i+1, fault, age[fault])
				}
			}
		}
	}
}

func TestEverythingOccurs(t *testing.T) {
	var text strings.Builder
	for seed := range uint64(10) {
		text.WriteString(strings.Join(Lines(Random(newest, seed, 200)), " \n"))
	}
	want := slices.Concat(optionOrder, []string{"main=0", "main=7", "resource=nic", "resource=licence", Stale, Empty, Missing, Exclusive, Fraction},
		[]string{CPUState, MemoryState, AllocationState})
	for _, o := range odds {
		want = append(want, "\n"+string(o.kind)+" ")
	}
	for _, word := range want {
		if !strings.Contains(text.String(), word) {
			t.Errorf("ten seeds have no %q", word)
		}
	}
}

func TestAnOldKubeletGetsOnlyWhatItHas(t *testing.T) {
	for seed := range uint64(testSeeds) {
		for _, s := range Random(Target{Minor: 20}, seed, testSteps) {
			if s.Shape.Sidecar > 0 || s.Kind == ResizePod || s.Setup.MemoryPolicy != "" || s.Kind == RollToStock {
				t.Fatalf("seed %d has %s", seed, s)
			}
		}
	}
}

func TestStockIsKeptFromWhatOnlyTheSeriesCures(t *testing.T) {
	cured := []Kind{RebootWithNewPaths, RebootWithNewMemory, CutPower, ReplacePlugin, FailAllocate}
	for seed := range uint64(testSeeds) {
		m := NewModel(newest)
		for i, s := range Random(newest, seed, testSteps) {
			if m.play(s); m.RolledBack && (m.LabelGone || slices.Contains(cured, s.Kind)) {
				t.Fatalf("seed %d, step %d: stock gets %s", seed, i+1, s)
			}
		}
	}
}

func TestAStaticPodTakesItsPreviousVersionsShareOnlyOverARestart(t *testing.T) {
	const create, replace = "create-pod a static cpu=exclusive", "replace-static-pod b replaces=a static cpu=exclusive"
	if _, err := Parse(newest, []string{create, "kill-kubelet", replace}); err != nil {
		t.Error(err)
	}
	if _, err := Parse(newest, []string{create, replace}); err == nil {
		t.Error("a running kubelet gets a version that does not fit beside the previous one")
	}
}

func TestParseReadsWhatIsPrinted(t *testing.T) {
	for seed := range uint64(testSeeds) {
		steps := whole(newest, seed, testSteps)
		if got, err := Parse(newest, Lines(steps)); err != nil || !slices.Equal(got, steps) {
			t.Fatalf("seed %d does not come back: %v", seed, err)
		}
	}
}

func TestParse(t *testing.T) {
	got, err := Parse(newest, []string{"# pasted", "", "   1  create-pod a static\r", "2 reboot hold-back=all # late"})
	if want := []Step{{Kind: CreatePod, Subject: "a", Shape: Shape{Static: true}}, {Kind: Reboot, HoldBack: All}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	for text, want := range map[string]string{
		"":                             "no steps",
		"rest\nexplode":                `line 2, "explode": unknown kind`,
		"delete-pod":                   "what it acts on",
		"delete-pod a":                 "cannot be done",
		"reboot static":                `no option "static"`,
		"create-pod a main=x":          "bad value for main",
		"create-pod a resource=tpu":    "want one of gpu, nic, licence",
		"create-pod ../a":              "want a pod name",
		"mark-unhealthy gpu device=-1": "from 0 to 100",
		"mark-unhealthy gpu device=7":  "cannot be done",
		"reboot then-after=5h":         "durations",
		"cut-power disk":               "cannot be done",
		"cut-power memory-state":       "cannot be done",
		"fail-sandbox-stops":           "cannot be done",
		"create-pod a\ndelete-pod a\ncreate-pod a": "an earlier pod has that name",
	} {
		if _, err := Parse(newest, strings.Split(text, "\n")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(strings.Join(Lines(Random(newest, 1, 20)), "\n"))
	f.Fuzz(func(t *testing.T, text string) {
		steps, err := Parse(newest, strings.Split(text, "\n"))
		if err != nil {
			return
		}
		if again, err := Parse(newest, Lines(steps)); err != nil || !slices.Equal(again, steps) {
			t.Errorf("%q comes back as %v, %v", Lines(steps), again, err)
		}
	})
}
