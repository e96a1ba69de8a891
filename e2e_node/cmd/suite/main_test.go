package main

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
	"github.com/kubequilt/kubequilt/e2e_node/suite"
)

// Listing fails if any spec's decorators are wrong or its name is taken.
func TestList(t *testing.T) {
	var stdout, stderr bytes.Buffer
	if code := suite.Main([]string{"list"}, &stdout, &stderr); code != 0 {
		t.Fatalf("exit code %d: %s", code, &stderr)
	}
	var specs []contract.Spec
	if err := json.Unmarshal(stdout.Bytes(), &specs); err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(specs, func(s contract.Spec) bool { return s.Name == "a plain pod runs" && s.Kind == contract.Guard }) {
		t.Errorf("the guard that has the start-up figures is missing from %+v", specs)
	}
}
