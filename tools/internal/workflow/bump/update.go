package bump

import (
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
)

// firstStrictGo is the first version of Go whose go line is a requirement, and not advice.
const firstStrictGo = "go1.21"

// Move is a module whose version a patch raises. The module "go" stands for the go line.
type Move struct {
	Module string `json:"module"`
	From   string `json:"from"`
	To     string `json:"to"`
}

// refusal is why one branch cannot take an update.
type refusal string

func (r refusal) Error() string { return string(r) }

// update changes the go.mod and go.sum at the top of one branch's series.
type update struct {
	*repo.Release
	before  *patch.Tree
	mod     *modfile.File
	sums    []string
	locked  source.Pins
	raiseGo bool
	moves   []Move
}

func newUpdate(r *repo.Release, raiseGo bool) (u *update, err error) {
	u = &update{Release: r, raiseGo: raiseGo}
	if u.before, err = r.Patched(); err != nil {
		return nil, err
	}
	mod, modErr := u.before.Read("go.mod")
	sum, err := u.before.Read("go.sum")
	if err := errors.Join(modErr, err); err != nil {
		return nil, err
	}
	u.sums = slices.Collect(strings.Lines(string(sum.Bytes())))
	lock, lockErr := modfile.Parse(series.Path(r.Name, "kubelet.mod"), r.Lock.Mod, nil)
	u.mod, err = modfile.Parse("go.mod", mod.Bytes(), nil)
	if err := errors.Join(lockErr, err); err != nil {
		return nil, fault.BadInput("branch %s: %w", r.Name, err)
	}
	u.locked = source.PinsOf(lock, r.Base)
	return u, nil
}

// pin is what a build takes a module from: go.mod's choice, unless the lock has raised it. It is zero for a module
// that is not used.
func (u *update) pin(name string) source.Pin {
	pin, ok := source.PinsOf(u.mod, u.Base)[name]
	if locked := u.locked[name]; !ok || !pin.Staged && pin.Path == locked.Path && semver.Compare(locked.Version.Version, pin.Version.Version) > 0 {
		return locked
	}
	return pin
}

// isBelow reports whether the build has an older published version of m.
func (u *update) isBelow(m module.Version) bool {
	pin := u.pin(m.Path)
	return pin.Path == m.Path && !pin.Staged && semver.Compare(pin.Version.Version, m.Version) < 0
}

// entry makes the patch that raises m, and what m needs.
func (u *update) entry(fix string, m module.Version) (*series.Entry, error) {
	if err := u.raise(m); err != nil {
		return nil, err
	}
	u.mod.Cleanup()
	after := u.before.Clone()
	after.Set("go.mod", &patch.File{Data: modfile.Format(u.mod.Syntax), Mode: patch.Regular})
	after.Set("go.sum", &patch.File{Data: []byte(strings.Join(u.sums, "")), Mode: patch.Regular})
	p, err := patch.Between(header(m, u.moves), u.before, after)
	if err != nil {
		return nil, err
	}
	e, tree := series.NewEntry(fix, p), u.before.Clone()
	named := *e
	named.Path = fix + "/" + u.Name + ".patch"
	if err = u.Push(tree, &named); err == nil {
		_, err = u.Buildable(tree)
	}
	if fault.ExitCode(err) == fault.ExitBadInput { // such as an earlier patch to the old version's files
		return nil, refusal(err.Error())
	}
	return e, err
}

// raise moves a module up, and then the modules that its new version requires. Go would do the latter by itself,
// but not past a replace line, and older releases have one for every module.
func (u *update) raise(m module.Version) error {
	dependency, err := u.Source.Dependency(m)
	if err != nil {
		return err
	}
	u.note(Move{m.Path, u.pin(m.Path).Version.Version, m.Version})
	replaced := slices.ContainsFunc(u.mod.Replace, func(r *modfile.Replace) bool { return r.Old.Path == m.Path })
	if replaced {
		err = u.mod.AddReplace(m.Path, "", m.Path, m.Version)
	}
	i := slices.IndexFunc(u.mod.Require, func(r *modfile.Require) bool { return r.Mod.Path == m.Path })
	if i < 0 && !replaced || i >= 0 && semver.Compare(u.mod.Require[i].Mod.Version, m.Version) < 0 {
		err = errors.Join(err, u.mod.AddRequire(m.Path, m.Version))
	}
	if err != nil {
		return err
	}
	u.addSum(m.Path, m.Version+"/go.mod", dependency.ModHash)
	u.addSum(m.Path, m.Version, dependency.Hash)

	data, err := fs.ReadFile(dependency, "go.mod")
	if errors.Is(err, fs.ErrNotExist) { // it is older than modules
		return nil
	} else if err != nil {
		return err
	}
	needs, err := modfile.ParseLax(m.String()+"/go.mod", data, nil)
	if err != nil {
		return fault.BadInput("%w", err)
	}
	for _, r := range needs.Require {
		if u.isBelow(r.Mod) {
			if err := u.raise(r.Mod); err != nil {
				return err
			}
		}
	}
	return u.needGo(m, needs.Go)
}

// needGo raises the go line for m. A new language version changes what the base's own code means, so it takes consent.
func (u *update) needGo(m module.Version, need *modfile.Go) error {
	if need == nil || u.mod.Go == nil {
		return nil
	}
	have, want := "go"+u.mod.Go.Version, "go"+need.Version
	if version.Compare(want, firstStrictGo) < 0 || version.Compare(want, have) <= 0 {
		return nil
	}
	if version.Lang(want) != version.Lang(have) && !u.raiseGo {
		return refusal(fmt.Sprintf("%s needs go %s, and go.mod has go %s; raising that line changes the language and the GODEBUG defaults. "+
			"Choose an older version, or give --raise-go", m, need.Version, u.mod.Go.Version))
	}
	u.note(Move{"go", u.mod.Go.Version, need.Version})
	return u.mod.AddGoStmt(need.Version)
}

// note keeps one move per module.
func (u *update) note(move Move) {
	if i := slices.IndexFunc(u.moves, func(old Move) bool { return old.Module == move.Module }); i >= 0 {
		u.moves[i].To = move.To
		return
	}
	u.moves = append(u.moves, move)
}

// addSum puts a line where Go would. Lines for the old version stay, since other modules may still name it.
func (u *update) addSum(path, key, hash string) {
	line := fmt.Sprintf("%s %s %s\n", path, key, hash)
	if slices.Contains(u.sums, line) {
		return
	}
	at := slices.IndexFunc(u.sums, func(other string) bool {
		f := strings.Fields(other)
		return len(f) == 3 && (f[0] > path || f[0] == path && semver.Compare(strings.TrimSuffix(f[1], "/go.mod"), strings.TrimSuffix(key, "/go.mod")) >= 0)
	})
	if at < 0 {
		at = len(u.sums)
	}
	u.sums = slices.Insert(u.sums, at, line)
}
