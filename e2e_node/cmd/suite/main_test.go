package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
)

// The test binary plays the suite, since Ginkgo refuses flags such as -test.count.
func TestMain(m *testing.M) {
	if os.Args[0] == "suite" {
		main()
	}
	os.Exit(m.Run())
}

// Listing fails if any spec's decorators are wrong or its name is taken.
func TestList(t *testing.T) {
	stdout, err := (&exec.Cmd{Path: "/proc/self/exe", Args: []string{"suite", "list"}, Stderr: os.Stderr}).Output()
	if err != nil {
		t.Fatal(err)
	}
	var specs []contract.Spec
	if err := json.Unmarshal(stdout, &specs); err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(specs, func(s contract.Spec) bool { return s.Name == "a plain pod runs" && s.Kind == contract.Guard }) {
		t.Errorf("the guard that has the start-up figures is missing from %+v", specs)
	}
}
