package cli_test

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kubequilt/kubequilt/tools/internal/repo/txn"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// trial is a copy of the script's directory, for one run.
type trial struct {
	ts  *testscript.TestScript
	dir string
}

func (t trial) copy() trial {
	dir, err := os.MkdirTemp(t.ts.Getenv("WORK"), "trial-")
	t.ts.Check(err)
	t.ts.Check(os.CopyFS(dir, os.DirFS(t.dir)))
	return trial{t.ts, dir}
}

func (t trial) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(t.ts.Getenv("ONLY_KUBEQUILT"), program), args...)
	// A signal would restart a call that waits for its answer, which would then count twice.
	cmd.Dir, cmd.Env = t.dir, append(slices.Clone(fixtureOf(t.ts).env), "GODEBUG=asyncpreemptoff=1")
	return cmd
}

func (t trial) run(args ...string) (code int, output string) {
	cmd := t.command("kubequilt", args...)
	out, _ := cmd.CombinedOutput() // the exit code says it all
	return cmd.ProcessState.ExitCode(), string(out)
}

// files are the repository's files and directories, without its work in progress.
func (t trial) files() map[string]string {
	files, fsys := map[string]string{}, os.DirFS(t.dir)
	t.ts.Check(fs.WalkDir(fsys, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == txn.StateDir || name == ".git" {
			return fs.SkipDir
		}
		data, _ := fs.ReadFile(fsys, name) // a directory has none
		files[name] = string(data)
		return nil
	}))
	return files
}

func (t trial) unfinished() string { return txn.Unfinished(os.DirFS(t.dir)) }

// wantSound runs the next command, which only reads, and wants nothing stray after it.
func (t trial) wantSound(after string) {
	next := "check"
	if strings.HasPrefix(after, "init") { // the built-in bases are not served here
		next = "status"
	}
	if code, out := t.run(next); code != 0 {
		t.ts.Fatalf("after %s, %s exits %d:\n%s", after, next, code, out)
	}
	kept := []string{".gitignore", "edit", "resolutions.json"}
	if t.unfinished() != "" {
		kept = append(kept, "operation.json", "conflict")
	}
	entries, _ := os.ReadDir(filepath.Join(t.dir, txn.StateDir)) // it need not exist
	for _, e := range entries {
		if !slices.Contains(kept, e.Name()) {
			t.ts.Fatalf("after %s, %s/%s is left", after, txn.StateDir, e.Name())
		}
	}
}

func commandsIn(ts *testscript.TestScript, file string) (all [][]string) {
	for line := range strings.Lines(ts.ReadFile(file)) {
		all = append(all, strings.Fields(line))
	}
	return all
}

// strikeEach strikes each command of a file at each of its calls in turn. The repository
// must then be the old or the new one, and from the old one the command must be able to go on.
func strikeEach(ts *testscript.TestScript, args []string) {
	start := trial{ts, ts.MkAbs(".")}
	old := start.files()
	for _, command := range commandsIn(ts, args[1]) {
		whole := start.copy()
		if code, out := whole.run(command...); code != 0 {
			ts.Fatalf("%s exits %d:\n%s", command, code, out)
		}
		want := whole.files()
		for n := 1; ; n++ {
			t, after := start.copy(), fmt.Sprintf("%s with %s at call %d", strings.Join(command, " "), args[0], n)
			cmd := t.command("kubequilt-struck", append([]string{args[0], strconv.Itoa(n)}, command...)...)
			out, _ := cmd.CombinedOutput() // the exit code says it all
			code := cmd.ProcessState.ExitCode()
			if !strings.Contains(string(out), struck) {
				if ts.Logf("%s: %d calls", command, n-1); n == 1 || code != 0 {
					ts.Fatalf("%s was never struck, and exits %d:\n%s", after, code, out)
				}
				break
			}
			t.wantSound(after)
			isOld, isNew := maps.Equal(t.files(), old), maps.Equal(t.files(), want)
			if !isOld && !isNew || args[0] == diskFull && (code != 0 || !isNew) && (code != fault.ExitHostLacks || !isOld) {
				ts.Fatalf("after %s, the exit code is %d, old is %v, new is %v:\n%s", after, code, isOld, isNew, out)
			}
			again := command
			if t.unfinished() != "" && start.unfinished() == "" {
				again = []string{"continue"}
			} else if isNew && t.unfinished() == "" && command[0] != "save" && command[0] != "edit" {
				continue
			}
			if code, out := t.run(again...); code != 0 || !maps.Equal(t.files(), want) {
				ts.Fatalf("after %s, %s exits %d, or gives another result:\n%s", after, again, code, out)
			}
		}
	}
}

// raceEach races each pair of the commands of a file, or each of them with each of another file's.
func raceEach(ts *testscript.TestScript, args []string) {
	start, firsts := trial{ts, ts.MkAbs(".")}, commandsIn(ts, args[0])
	afterFirst := map[string]trial{}
	race := func(a, b []string) {
		done, ok := afterFirst[strings.Join(a, " ")]
		if !ok {
			done = start.copy()
			done.run(a...)
			afterFirst[strings.Join(a, " ")] = done
		}
		inTurn, t := done.copy(), start.copy()
		wantCode, _ := inTurn.run(b...)
		after := fmt.Sprintf("%s beside %s", strings.Join(a, " "), strings.Join(b, " "))
		if code := t.overlap(a, b); code != wantCode || !maps.Equal(t.files(), inTurn.files()) {
			ts.Fatalf("%s: the second exits %d, and %d when it runs after the first; or the results differ", after, code, wantCode)
		}
		t.wantSound(after)
	}
	for i, a := range firsts {
		others := firsts[i:]
		if len(args) > 1 {
			others = slices.Concat(others, commandsIn(ts, args[1]))
		}
		for j, b := range others {
			if j%2 == 0 || len(args) > 1 { // so that every command is the one that waits in some pairs
				race(a, b)
			} else {
				race(b, a)
			}
		}
	}
}

// overlap holds one command before its first rename until a second says that it waits. It returns the second's exit code.
func (t trial) overlap(a, b []string) int {
	first, second := t.command("kubequilt-struck", append([]string{paused, "1"}, a...)...), t.command("kubequilt", b...)
	hold, err := first.StdinPipe()
	t.ts.Check(err)
	defer hold.Close()
	t.startUntil(first, struck)
	t.startUntil(second, "waiting for `kubequilt "+a[0])
	t.ts.Check(hold.Close())
	t.ts.Check(first.Wait())
	_ = second.Wait() // the exit code says it all
	return second.ProcessState.ExitCode()
}

func (t trial) startUntil(cmd *exec.Cmd, text string) {
	stderr, err := cmd.StderrPipe()
	t.ts.Check(err)
	t.ts.Check(cmd.Start())
	for lines := bufio.NewReader(stderr); ; {
		line, err := lines.ReadString('\n')
		if strings.Contains(line, text) {
			go io.Copy(io.Discard, lines) //nolint:errcheck // ends when the command does
			return
		}
		if err != nil {
			t.ts.Fatalf("%s ended without saying %q", cmd.Args, text)
		}
	}
}
