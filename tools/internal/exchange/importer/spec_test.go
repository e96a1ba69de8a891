package importer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

// In these specs ";" is a line break.
var specs = []struct {
	name, spec string
	macros     map[string]string
	want, err  string
}{
	{name: "a fragment", spec: "Patch2: b;patch0001 : a;Patch: c", want: "b:1 a:1 c:1"},
	{name: "autosetup", spec: "Patch1: a;Patch2: b;%prep;%autosetup -Sgit -n %{unknown}-%{version} -p2", want: "a:2 b:2"},
	{name: "autopatch", spec: "Patch1: a;Patch20: b;Patch5: c;%prep;%autosetup -N;%autopatch -p0 -m 10;%autopatch -p1 5;%autopatch -p2 -M4", want: "b:0 c:1 a:2"},
	{name: "every way to write %patch", spec: "Patch0: a;Patch1: b;Patch2: c;Patch3: d;Patch4: e;%prep;%patch4 -p1 -b .x;%patch -P 3 -p 2;%patch -P2 -F2;%patch 1 -p1;%patch -p1", want: "e:1 d:2 c:0 b:1 a:1"},
	{name: "one that is not applied", spec: "Patch1: a;Patch2: b;%prep;#%%patch1 -p1;%patch2 -p1", want: "b:1"},
	{name: "shell", spec: "Patch1: a;Patch2: b;%prep;patch -Np0 < %{PATCH2};git am %{PATCH1}", want: "b:0 a:1"},
	{name: "patchlist", spec: "%patchlist;a;;b;%prep;%autosetup -p1", want: "a:1 b:1"},
	{name: "macros", spec: "%define late %{v}x;%global v 1;Name: kube;Version: %{v}.30;Patch1: %name-%{version}-%{late}%{?v:-y}%{!?v:-n}%{nil}-100%%", want: "kube-1.30-1x-y-100%:1"},
	{name: "links", spec: "URL: https://example.com;Patch1: %{url}/x/a.patch;Patch2: https://example.com/1.diff#/b.patch", want: "a.patch:1 b.patch:1"},
	{name: "prose", spec: "Patch1: a;%description;Patch2: b;%changelog;Patch3: c;%patch9", want: "a:1"},
	{name: "a long definition", spec: "%global x %{expand:;Patch7: no;};%define y \\;Patch8: no;%global z %(date);Patch1: a", want: "a:1"},
	{name: "decided", spec: `%global n 09;%bcond_with x;%bcond_without y;%if %{with x};Patch1: a;%elif 0%{?n} >= 9 && "a" != "b";Patch2: b;%if !%{with y};Patch3: c;%endif;%else;Patch4: d;%endif;%{?with_y:Patch5: e};%{?with_x:Patch6: f}`, want: "b:1 e:1"},
	{name: "undecided, and no matter", spec: "%if 0%{?distro};BuildRequires: x;%endif;%ifarch s390x;%global a b;%endif;Patch1: a", want: "a:1"},
	{name: "switched off", spec: "Patch1: a;%prep;%if 0;%patch1 -p1;%endif"},
	{name: "given", spec: "%if 0%{?a} > 8;Patch1: a;%endif;%if 0%{?b};Patch2: b;%endif;%ifnarch arm;Patch3: c;%endif", macros: map[string]string{"a": "9", "b": "", "_target_cpu": "arm"}, want: "a:1"},
	{name: "undecided", spec: "%if 0%{?distro};%else;Patch1: a;%endif", err: "line 3: it depends on the %if of line 1, which cannot be decided: the spec does not define %{distro}; give its value with --define"},
	{name: "undecided in %prep", spec: "Patch1: a;%prep;%ifarch arm;%patch1;%endif", err: "--define _target_cpu=VALUE"},
	{name: "undecided definition", spec: "%if %{x};%global n a;%endif;Patch1: %n", err: "the %if of line 1"},
	{name: "a command", spec: "Patch1: %(echo a)", err: "nothing in a spec is run"},
	{name: "lua", spec: "Patch1: %{lua: print(1)}", err: "nothing in a spec is run"},
	{name: "a loop", spec: "%define a %a;Patch1: %a", err: "refer to themselves"},
	{name: "growth", spec: "%global a xxxxxxxx;" + strings.Repeat("%global a %a%a%a%a;", 40) + "Patch1: %a", err: "grow past the limit"},
	{name: "an open brace", spec: "Patch1: %{a", err: "closing brace"},
	{name: "a number twice", spec: "Patch1: a;Patch01: b", err: "Patch1 on line 1 already"},
	{name: "undeclared", spec: "%prep;%patch3 -p1", err: "Patch3, which no line above declares"},
	{name: "reversed", spec: "Patch1: a;%prep;%patch1 -R", err: "write the patch forwards"},
	{name: "no %endif", spec: "%if 1;Patch1: a", err: "no %endif"},
	{name: "no %if", spec: "%endif", err: "with no %if"},
}

func TestSpecWarnsOfAnotherDirectory(t *testing.T) {
	for prep, want := range map[string]int{"pushd x\n%patch1\npopd": 1, "pushd x\npopd\n%patch1": 0} {
		if _, warnings, err := parseSpec([]byte("Patch1: a\n%prep\n"+prep), nil); err != nil || len(warnings) != want {
			t.Errorf("%q: got %q, %v", prep, warnings, err)
		}
	}
}

func TestParseSpec(t *testing.T) {
	for _, c := range specs {
		for _, lineBreak := range []string{"\n", "\r\n"} {
			lines, _, err := parseSpec([]byte(strings.ReplaceAll(c.spec, ";", lineBreak)), c.macros)
			var got []string
			for _, line := range lines {
				got = append(got, fmt.Sprintf("%s:%d", line.Path, line.Strip))
			}
			if strings.Join(got, " ") != c.want || (err != nil) != (c.err != "") || !strings.Contains(fmt.Sprint(err), c.err) {
				t.Errorf("%s: got %q, %v; want %q, %q", c.name, got, err, c.want, c.err)
			}
		}
	}
}

func FuzzParseSpec(f *testing.F) {
	for _, c := range specs {
		if c.name != "growth" { // too slow to mutate
			f.Add([]byte(strings.ReplaceAll(c.spec, ";", "\n")))
		}
	}
	f.Add([]byte("# 100%% ours\nPatch1: a\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		lines, _, _ := parseSpec(data, nil)
		for _, line := range lines {
			if line.Path == "" || line.Strip < 0 || line.Number < 1 {
				t.Errorf("got %+v", line)
			}
			if listed, _, _ := series.ParseList([]byte(line.Above)); len(listed) > 0 {
				t.Errorf("the comments %q would list a patch", line.Above)
			}
		}
	})
}
