package node

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	v1 "k8s.io/api/core/v1"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/node/sandbox"
)

func TestKubeletSetupFollowsMinor(t *testing.T) {
	for minor := oldestMinor; minor <= 37; minor++ {
		config, err := Kubelet{}.config(minor, []int{0})
		if err != nil {
			t.Fatal(err)
		}
		flags := strings.Join(Kubelet{}.flags(minor), " ")
		for flag, field := range map[string]string{
			"--container-runtime-endpoint=": "containerRuntimeEndpoint", "--volume-plugin-dir=": "volumePluginDir",
		} {
			if strings.Contains(flags, flag) == (config[field] != nil) {
				t.Errorf("1.%d: want exactly one of %s and %s", minor, flag, field)
			}
		}
		if minor >= 27 && strings.Contains(flags, "--container-runtime=") {
			t.Errorf("1.%d refuses --container-runtime", minor)
		}
	}
}

func TestKubeletOptions(t *testing.T) {
	options := Kubelet{ExclusiveCPUs: 2, Config: map[string]any{"syncFrequency": "9s"}}
	config, err := options.config(37, []int{7, 5, 2, 1, 0})
	if err != nil || config["reservedSystemCPUs"] != "0-2" || config["cpuManagerPolicy"] != "static" || config["syncFrequency"] != "9s" {
		t.Errorf("got %v, %v", config, err)
	}
	if _, err := options.config(37, []int{1, 0}); !errors.Is(err, TooFewCPUsError{Need: 3, Have: 2}) {
		t.Errorf("on two CPUs: got %v", err)
	}
	if _, err := (Kubelet{MemoryPolicy: "Static"}).config(20, []int{0}); err == nil {
		t.Error("1.20 would ignore a memory policy, and got one")
	}
}

func TestDescribeCrash(t *testing.T) {
	for log, want := range map[string]string{
		"I0101 x\npanic: assignment to entry in nil map\n\ngoroutine 1\n": "panicked: assignment to entry in nil map",
		"panic: boom [recovered]\n\tpanic: boom\n":                        "panicked: boom",
		"fatal error: concurrent map writes\n":                            "panicked: concurrent map writes",
		"F0101 10:00:00.0 7 server.go:274] no state\ngoroutine 1\n":       "ended with exit status 2: no state",
		"I0101 saw a panic: elsewhere\nunknown flag: --x\n":               "ended with exit status 2: unknown flag: --x",
	} {
		if got := describeCrash(log, "exit status 2"); got != want {
			t.Errorf("%q: got %q, want %q", log, got, want)
		}
	}
}

func TestSurvivedPanic(t *testing.T) {
	const prefix = "E0101 10:00:00.0 7 runtime.go:78] "
	for log, want := range map[string]string{
		prefix + "Observed a panic: boom\ngoroutine 9\n":                       "boom",
		prefix + `Observed a panic: "nil map" (runtime error: nil map)` + "\n": "nil map",
		prefix + "a plugin said Observed a panic: boom\n":                      "",
	} {
		got := ""
		if match := survivedPanic.FindStringSubmatch(log); match != nil {
			got = match[1]
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", log, got, want)
		}
	}
}

func TestPoll(t *testing.T) {
	cause := errors.New("cause")
	if err := poll("x", 0, func() error { return cause }); !errors.Is(err, cause) || !strings.Contains(err.Error(), "timed out") {
		t.Errorf("timeout: got %v", err)
	}
	if err := poll("x", Timeout, func() error { return hopeless{cause} }); !errors.Is(err, cause) || strings.Contains(err.Error(), "timed out") {
		t.Errorf("hopeless: got %v", err)
	}
}

func TestNewPod(t *testing.T) {
	pod := newPod("p", []PodOption{InitContainer("init", Devices("a/x", 1)), Devices("a/y", 2), ExclusiveCPUs(1)})
	names := func(c v1.Container) []v1.ResourceName { return slices.Sorted(maps.Keys(c.Resources.Limits)) }
	if got := names(pod.Spec.Containers[0]); !slices.Equal(got, []v1.ResourceName{"a/y", "cpu", "memory"}) {
		t.Errorf("the main container asks for %v", got)
	}
	if got := names(pod.Spec.InitContainers[0]); !slices.Equal(got, []v1.ResourceName{"a/x"}) {
		t.Errorf("the init container asks for %v", got)
	}
	if v := pod.Spec.Volumes; len(v) != 2 || v[0].HostPath.Path == v[1].HostPath.Path {
		t.Errorf("want a control directory for each container, got %v", v)
	}
}

func TestLogDirNames(t *testing.T) {
	parent := t.TempDir()
	for _, test := range [][2]string{{"../A pod's CPUs", "a-pod-s-cpus"}, {"a pod/s cpus", "a-pod-s-cpus-2"}, {"..", "spec"}} {
		if got, err := makeUniqueDir(parent, slug(test[0])); err != nil || got != test[1] {
			t.Errorf("%q: got %q, %v; want %q", test[0], got, err, test[1])
		}
	}
}

func TestBadRunIsRefused(t *testing.T) {
	program := filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(program, nil, 0o755); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		spoil     func(*contract.Run)
		want      string
		hostLacks bool
	}{
		{func(r *contract.Run) { r.Minor = 1 }, "minor is 1", false},
		{func(r *contract.Run) { r.LogDir = "logs" }, "logDir: want an absolute path", false},
		{func(r *contract.Run) { r.Kubelet += ".gone" }, "kubelet: ", false},
		{func(r *contract.Run) { delete(r.Programs, "runc") }, "runc: ", true},
	} {
		run := contract.Run{Minor: 27, Kubelet: program, APIServer: program, Workload: program, LogDir: "/logs", Programs: map[string]string{}}
		for _, name := range neededPrograms {
			run.Programs[name] = program
		}
		test.spoil(&run)
		_, err := sandboxConfig(run)
		if err == nil || !strings.Contains(err.Error(), test.want) || errors.Is(err, sandbox.ErrHostLacks) != test.hostLacks {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func TestNoNodeOutsideSandbox(t *testing.T) {
	if _, err := Start(Order{}, func(err error) { t.Fatal(err) }); err == nil || !strings.Contains(err.Error(), "not isolated") {
		t.Errorf("got %v", err)
	}
}

const someMetrics = "# HELP up x 1\nup 1\nwait{pod=\"a} b\",le=\"+Inf\"} 2.5e+01 1700000000\n\nbroken{ x\n"

func TestParseMetrics(t *testing.T) {
	want := map[string]float64{"up": 1, `wait{pod="a} b",le="+Inf"}`: 25}
	if got := parseMetrics(someMetrics); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzParseMetrics(f *testing.F) {
	f.Add(someMetrics)
	f.Fuzz(func(t *testing.T, text string) {
		for series := range parseMetrics(text) {
			if !strings.Contains("\n"+text, "\n"+series+" ") {
				t.Errorf("no line starts with series %q", series)
			}
		}
	})
}
