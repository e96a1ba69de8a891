package suite

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/kubequilt/kubequilt/e2e_node/contract"
)

func TestDescribe(t *testing.T) {
	got, err := describe("x", slices.Concat(Since(20), ginkgo.Label("extra"), Proof("fix"), Slow, Since(27), Until(30), Until(37), UpgradeFrom(20)))
	want := contract.Spec{Name: "x", Kind: contract.Proof, Fix: "fix", Labels: []string{"fix", "extra"}, Slow: true, Since: 27, Until: 30, WithStock: true, From: 20}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for minor, runs := range map[int]bool{26: false, 27: true, 30: true, 31: false} {
		if reason := got.OutOfRange(minor); (reason == "") != runs {
			t.Errorf("1.%d: got %q", minor, reason)
		}
	}
	for _, labels := range [][]string{nil, slices.Concat(Guard, Proof("fix")), Feature(""), slices.Concat(Guard, Since(30), Until(20))} {
		if _, err := describe("x", labels); err == nil {
			t.Errorf("%v is accepted", labels)
		}
	}
}

func TestOnlySymptomsAreRed(t *testing.T) {
	for _, test := range []struct {
		state   types.SpecState
		failure string
		outcome contract.Outcome
		message string
	}{
		{types.SpecStatePassed, "", contract.Green, ""},
		{types.SpecStateFailed, "SYMPTOM: pod Failed\nExpected\n  x", contract.Red, "pod Failed"},
		{types.SpecStateFailed, "timed out\n  waiting", contract.Error, "timed out waiting"},
		{types.SpecStatePanicked, "SYMPTOM: x", contract.Error, "SYMPTOM: x"},
		{types.SpecStateSkipped, "too old", contract.Skipped, "too old"},
		{types.SpecStatePending, "", contract.Skipped, "the spec is pending"},
	} {
		got := toResult(types.SpecReport{State: test.state, Failure: types.Failure{Message: test.failure}})
		if got.Outcome != test.outcome || got.Message != test.message {
			t.Errorf("%v %q: got %s %q", test.state, test.failure, got.Outcome, got.Message)
		}
	}
}

func TestReadRun(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff{\r\n\"minor\": 27,\r\n\r\n\"specs\": [\"a\"]}\r\n": "",
		`{"specs": ["b"]}`:                `no spec is named "b"`,
		`{"specs": [`:                     "unexpected end",
		strings.Repeat(" ", maxRunSize+1): "limit of 1 MiB",
	} {
		run, err := readRun(strings.NewReader(text), []contract.Spec{{Name: "a"}})
		if want == "" && (err != nil || run.Minor != 27) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%.30q: got %+v, %v; want error %q", text, run, err, want)
		}
	}
}
