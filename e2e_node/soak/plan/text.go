package plan

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxDuration bounds a pause or a delay.
const maxDuration = time.Minute

// validPodName leaves room for the node's name after a static pod's.
var validPodName = regexp.MustCompile(`^[a-z]([-a-z0-9]{0,30}[a-z0-9])?$`)

// options binds the words that may follow a step's subject to its fields, and
// sets those to zero.
func (s *Step) options() *flag.FlagSet {
	f := flag.NewFlagSet(string(s.Kind), flag.ContinueOnError)
	f.DurationVar(&s.Pause, "then-after", 0, "")
	if s.Kind.StartsKubelet() {
		f.StringVar(&s.HoldBack, "hold-back", "", "")
	}
	switch s.Kind {
	case SetUp:
		f.StringVar(&s.Setup.MemoryPolicy, "memory-policy", "", "")
		f.StringVar(&s.Setup.TopologyPolicy, "topology-policy", "", "")
		f.BoolVar(&s.Setup.ShortWait, "short-wait", false, "")
		f.BoolVar(&s.Setup.RuntimeProxy, "runtime-proxy", false, "")
	case ReplacePod:
		f.StringVar(&s.Replaces, "replaces", "", "")
		fallthrough
	case CreatePod:
		f.StringVar(&s.Shape.Resource, "resource", "", "")
		f.StringVar(&s.Shape.Second, "second", "", "")
		f.IntVar(&s.Shape.Main, "main", 0, "")
		f.IntVar(&s.Shape.Init, "init", 0, "")
		f.IntVar(&s.Shape.Sidecar, "sidecar", 0, "")
		f.IntVar(&s.Shape.Extra, "extra", 0, "")
		f.StringVar(&s.Shape.CPU, "cpu", "", "")
		f.BoolVar(&s.Shape.Static, "static", false, "")
		f.BoolVar(&s.Shape.Critical, "critical", false, "")
		f.BoolVar(&s.Shape.Misplaced, "misplaced", false, "")
		f.BoolVar(&s.Shape.Selective, "selective", false, "")
		fallthrough
	case ResizePod:
		f.IntVar(&s.Shape.Memory, "memory", 0, "")
	case CutPower:
		f.BoolVar(&s.Lost, "lost", false, "")
	case ReplacePlugin:
		f.BoolVar(&s.NewEnds, "new-ends", false, "")
	case DelayPlugin:
		f.DurationVar(&s.Delay, "by", 0, "")
	case MarkUnhealthy:
		f.IntVar(&s.Device, "device", 0, "")
	default:
	}
	return f
}

// optionOrder is the order in which a step's options are written.
var optionOrder = strings.Fields(`memory-policy topology-policy short-wait runtime-proxy replaces static critical misplaced selective
	resource main init sidecar extra second cpu memory by device lost new-ends hold-back then-after`)

// String returns the line that Parse reads, such as "create-pod pod-7 resource=gpu main=1 then-after=50ms".
func (s Step) String() string {
	bound := Step{Kind: s.Kind}
	options := bound.options()
	bound = s
	words := strings.Fields(string(s.Kind) + " " + s.Subject)
	for _, name := range optionOrder {
		switch option := options.Lookup(name); {
		case option == nil:
		case option.Value.String() == "true":
			words = append(words, name)
		case option.Value.String() != option.DefValue, name == "main" && s.Shape.Resource != "":
			words = append(words, name+"="+option.Value.String())
		}
	}
	return strings.Join(words, " ")
}

// Lines returns the String of each step.
func Lines(steps []Step) []string {
	lines := make([]string, len(steps))
	for i, s := range steps {
		lines[i] = s.String()
	}
	return lines
}

// Parse reads one step from each line, and checks that it can follow those before.
// It skips blank lines, comments that start with #, and a number before a step.
func Parse(target Target, lines []string) ([]Step, error) {
	var steps []Step
	m, created := NewModel(target), map[string]bool{}
	for i, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) > 1 && strings.Trim(words[0], "0123456789") == "" {
			words = words[1:]
		}
		if len(words) == 0 {
			continue
		}
		s, err := parseStep(words)
		switch {
		case err != nil:
		case s.creates() && created[s.Subject]:
			err = errors.New("an earlier pod has that name")
		case !m.Allows(s):
			err = fmt.Errorf("that cannot be done on 1.%d after the steps before it", target.Minor)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d, %.80q: %w", i+1, strings.Join(words, " "), err)
		}
		created[s.Subject] = created[s.Subject] || s.creates()
		m.play(s)
		steps = append(steps, s)
	}
	if len(steps) == 0 {
		return nil, errors.New("there are no steps")
	}
	return steps, nil
}

func (s Step) creates() bool { return s.Kind == CreatePod || s.Kind == ReplacePod }

func (k Kind) actsOnPod() bool {
	return slices.Contains([]Kind{CreatePod, ReplacePod, DeletePod, ForceDeletePod, ResizePod, CrashContainer}, k)
}

func (k Kind) hasSubject() bool {
	return k.actsOnPod() || slices.Contains([]Kind{
		DamageCheckpoint, RebootWithNewIDs, RebootWithNewPaths, CutPower,
		KillPlugin, StartPlugin, DelayPlugin, ReplacePlugin, FailAllocate, MarkUnhealthy, MarkHealthy, Withdraw, Advertise,
	}, k)
}

func (k Kind) known() bool {
	for _, o := range odds {
		if o.kind == k {
			return true
		}
	}
	return k == SetUp || k == Rest
}

func parseStep(words []string) (Step, error) {
	s := Step{Kind: Kind(words[0])}
	options := s.options()
	switch words = words[1:]; {
	case !s.Kind.known():
		return s, errors.New("unknown kind of step")
	case s.Kind.hasSubject() && len(words) == 0:
		return s, errors.New("the step does not say what it acts on")
	case s.Kind.hasSubject():
		s.Subject, words = words[0], words[1:]
	}
	for _, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		if !hasValue {
			value = strconv.FormatBool(true)
		}
		if options.Lookup(name) == nil {
			return s, fmt.Errorf("%s has no option %.40q", s.Kind, name)
		}
		if options.Set(name, value) != nil {
			return s, fmt.Errorf("bad value for %s", name)
		}
	}
	return s, s.checkValues()
}

func (s Step) checkValues() error {
	for _, choice := range []struct {
		name, value string
		from        []string
	}{
		{"memory-policy", s.Setup.MemoryPolicy, []string{"Static"}},
		{"topology-policy", s.Setup.TopologyPolicy, topologyPolicies},
		{"resource", s.Shape.Resource, Resources},
		{"second", s.Shape.Second, Plugins},
		{"cpu", s.Shape.CPU, []string{Exclusive, Fraction}},
		{"hold-back", s.HoldBack, []string{GPU, NIC, All}},
	} {
		if choice.value != "" && !slices.Contains(choice.from, choice.value) {
			return fmt.Errorf("%s: want one of %s", choice.name, strings.Join(choice.from, ", "))
		}
	}
	numbers := []int{s.Shape.Main, s.Shape.Init, s.Shape.Sidecar, s.Shape.Extra, s.Shape.Memory, s.Device}
	switch {
	case slices.Min(numbers) < 0 || slices.Max(numbers) > 100:
		return errors.New("want numbers from 0 to 100")
	case min(s.Pause, s.Delay) < 0 || max(s.Pause, s.Delay) > maxDuration:
		return fmt.Errorf("want durations from 0 to %v", maxDuration)
	case s.creates() && !validPodName.MatchString(s.Subject):
		return errors.New("want a pod name of at most 32 lower-case letters, digits and dashes")
	}
	return nil
}
