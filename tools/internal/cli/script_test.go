package cli_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"

	"github.com/kubequilt/kubequilt/tools/internal/cli"
)

// programs are what a script can run besides those of the machine.
var programs = map[string]func(){
	"kubequilt": runMain,
	// Root stays the owner of $WORK, and has to obey the modes of its files.
	"kubequilt-unprivileged": func() {
		runtime.LockOSThread()
		_ = unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_DAC_OVERRIDE, 0, 0, 0) // any other user does not have it
		program, err := exec.LookPath("kubequilt")
		if err == nil {
			err = syscall.Exec(program, append([]string{"kubequilt"}, os.Args[1:]...), os.Environ())
		}
		panic(err)
	},
	"kubequilt-without-root": func() {
		const nobody = 65534
		if os.Geteuid() == 0 {
			if err := syscall.Setuid(nobody); err != nil {
				panic(err)
			}
		}
		runMain()
	},
}

func runMain() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) }

func TestMain(m *testing.M) { testscript.Main(m, programs) }

var commands = map[string]func(*testscript.TestScript, bool, []string){
	"exits":     command("CODE PROGRAM [ARG...]", 2, exits),
	"field":     command("FILE PATH VALUE", 3, field),
	"replace":   command("FILE OLD NEW", 3, replace),
	"windows":   command("FILE...", 1, windows),
	"snapshot":  command("DIR...", 1, snapshot),
	"unchanged": command("DIR...", 1, unchanged),
	"release":   command("VERSION [DIR [DELETED...]]", 1, release),
	"module":    command("PATH VERSION DIR", 3, publishModule),
	"branch":    command("VERSION [PATCH...]", 1, branch),
}

// TestScripts runs testdata/*.txtar. Each starts in $WORK/repo, which setUp describes.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		Setup:               setUp,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Cmds:                commands,
	})
}

func command(usage string, minArgs int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < minArgs {
			ts.Fatalf("want no ! and the arguments %s", usage)
		}
		run(ts, args)
	}
}

// exits runs a program and wants exactly this exit code.
func exits(ts *testscript.TestScript, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	if strings.Contains(ts.ReadFile("stderr"), "\ngoroutine ") { // a panic exits 2 as well
		ts.Fatalf("the program crashed")
	}
}

// field wants a value in a JSON file, or in stdout, at a path such as proofs/0/verdict.
func field(ts *testscript.TestScript, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &value))
	for key := range strings.SplitSeq(args[1], "/") {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[key]
		case []any:
			i, err := strconv.Atoi(key)
			if err != nil || i >= len(parent) {
				ts.Fatalf("no element %s in %v", key, parent)
			}
			value = parent[i]
		default:
			ts.Fatalf("no field %s in %v", key, parent)
		}
	}
	if got := fmt.Sprint(value); got != args[2] {
		ts.Fatalf("%s is %s, want %s", args[1], got, args[2])
	}
}

// replace changes text that a file has exactly once. It reads \n and \t as Go does.
func replace(ts *testscript.TestScript, args []string) {
	unescape := strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace
	text, old := ts.ReadFile(args[0]), unescape(args[1])
	if n := strings.Count(text, old); n != 1 {
		ts.Fatalf("%s has %q %d times, want once", args[0], old, n)
	}
	ts.Check(writeFile(ts.MkAbs(args[0]), strings.Replace(text, old, unescape(args[2]), 1)))
}

// windows saves files again with a byte order mark and CRLF.
func windows(ts *testscript.TestScript, args []string) {
	for _, name := range args {
		ts.Check(writeFile(ts.MkAbs(name), "\ufeff"+strings.ReplaceAll(ts.ReadFile(name), "\n", "\r\n")))
	}
}

// snapshot remembers the files of directories, for unchanged.
func snapshot(ts *testscript.TestScript, args []string) {
	for _, dir := range args {
		files, err := readDir(ts.MkAbs(dir))
		ts.Check(err)
		fixtureOf(ts).snapshots[ts.MkAbs(dir)] = files
	}
}

// unchanged wants directories to have the names and bytes of their last snapshot.
func unchanged(ts *testscript.TestScript, args []string) {
	for _, dir := range args {
		now, err := readDir(ts.MkAbs(dir))
		ts.Check(err)
		then, ok := fixtureOf(ts).snapshots[ts.MkAbs(dir)]
		if !ok {
			ts.Fatalf("no snapshot of %s", dir)
		}
		if was, is := slices.Sorted(maps.Keys(then)), slices.Sorted(maps.Keys(now)); !slices.Equal(was, is) {
			ts.Fatalf("%s had %q and has %q", dir, was, is)
		}
		for name, text := range now {
			if text != then[name] {
				ts.Fatalf("%s/%s was\n%s\nand is\n%s", dir, name, then[name], text)
			}
		}
	}
}

func readDir(dir string) (map[string]string, error) {
	files, fsys := map[string]string{}, os.DirFS(dir)
	return files, fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(fsys, name)
		files[name] = string(data)
		return err
	})
}

func writeFile(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}
