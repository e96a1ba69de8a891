package backport

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port"
	"github.com/kubequilt/kubequilt/tools/internal/port/merge"
	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source/history"
	"github.com/kubequilt/kubequilt/tools/internal/sys/git"
	"github.com/kubequilt/kubequilt/tools/internal/workflow/operation"
)

const (
	// maxEarlier bounds the commits that are tried for one conflict, and those that one command brings.
	maxEarlier = 32
	// searchTime bounds git's walk through a long history.
	searchTime = time.Minute
)

// earlierCommit is a commit that a change may need.
type earlierCommit struct {
	id     string
	patch  *patch.Patch
	origin operation.Origin
}

// bringEarlier names the earlier commits that would resolve a conflict. If they
// are wanted, it puts steps for them first, and reports that it has.
func (o run) bringEarlier(ctx context.Context, t *operation.Target, v *operation.Variant, result *operation.Result) (bool, error) {
	var needed []earlierCommit
	err := o.Builder.Log.Stage("looking for earlier commits that "+t.Fix+" needs", func() (err error) {
		needed, err = o.findEarlier(ctx, t, v, result.Conflicts)
		return err
	})
	if err != nil { // the conflict can be resolved without the repository
		reason, _, _ := strings.Cut(err.Error(), "\n")
		result.Remarks = append(result.Remarks, "the search for earlier commits failed: "+reason)
		return false, ctx.Err()
	}
	in := o.Input
	if len(needed) == 0 || !in.History.WithEarlier || len(in.Offers)+len(needed) > maxEarlier {
		for _, c := range needed {
			result.Needs = append(result.Needs, operation.Commit{ID: c.id, Subject: c.patch.Subject})
		}
		switch {
		case len(needed) > 0 && in.History.WithEarlier:
			result.Remarks = append(result.Remarks, fmt.Sprintf("the commits that it needs were not brought: the limit is %d", maxEarlier))
		case len(needed) > 0:
			result.Remarks = append(result.Remarks, "to bring the commits that it needs, start again with --with-earlier")
		case in.History.WithEarlier:
			result.Remarks = append(result.Remarks, "no earlier commit was found that resolves this")
		}
		return false, nil
	}
	var steps []*operation.Step
	for _, c := range needed {
		fix := o.fixOf(c.id)
		if fix == "" {
			fix = freeName(c.patch.Subject, func(name string) bool {
				return in.Holds(name) || slices.ContainsFunc(t.Draft.Branches, func(b *series.Branch) bool {
					return slices.Contains(o.Branches, b.Name) && b.Entry(name) != nil
				})
			})
			if in.Offers == nil {
				in.Offers = map[string]operation.Offer{}
			}
			in.Offers[fix], in.History.Commits[fix] = operation.Offer{Patch: operation.Hold(series.NewEntry(fix, c.patch))[0], From: c.origin}, c.id
		}
		steps = append(steps, &operation.Step{Branch: t.Branch, Fix: fix})
		o.Warnings = append(o.Warnings, fmt.Sprintf("on %s, %s needs the earlier commit %.12s, which is brought as %s", t.Branch, t.Fix, c.id, fix))
	}
	o.Steps = append(steps, o.Steps...)
	return true, nil
}

// fixOf is the name that the operation has given a commit, or "".
func (o run) fixOf(id string) string {
	for fix, other := range o.Input.History.Commits {
		if other == id {
			return fix
		}
	}
	return ""
}

// findEarlier lists, oldest first, commits on top of which a variant no longer has its conflicts.
// None of them can be left out. It tries the newest candidates first.
func (o run) findEarlier(ctx context.Context, t *operation.Target, v *operation.Variant, conflicts []merge.Conflict) ([]earlierCommit, error) {
	ids, err := o.candidates(ctx, t, v, conflicts)
	if err != nil {
		return nil, err
	}
	try := trial{run: o, request: o.Request(ctx, t, v), compile: conflicts[0].Compile}
	var commits []earlierCommit
	for i, id := range ids {
		if fix := o.fixOf(id); fix == "" || !o.tried(t.Branch, fix) {
			if picked, err := history.Pick(o.Input.History.Dir, id); err == nil { // a root commit, say, cannot be ported
				commits = slices.Insert(commits, 0, earlierCommit{id, picked.Patches[0], operation.Origin{Name: id[:12], Files: picked.Before}})
			}
		}
		if n := i + 1; n&(n-1) != 0 && n < len(ids) { // each trial has twice the commits of the last
			continue
		}
		if needed, err := try.with(ctx, commits); err != nil {
			return nil, err
		} else if len(needed) > 0 {
			return try.fewest(ctx, needed)
		}
	}
	return nil, nil
}

// candidates lists, newest first, the commits that changed the conflicting files, or the uses of a missing name.
func (o run) candidates(ctx context.Context, t *operation.Target, v *operation.Variant, conflicts []merge.Conflict) ([]string, error) {
	search := git.Search{Before: o.Input.History.Commits[t.Fix], NotIn: t.Release.Base, Limit: maxEarlier}
	for _, c := range conflicts {
		if search.Paths = append(search.Paths, c.File); !slices.Contains(v.Patch.Paths(), c.File) { // the file has moved
			search.Paths = append(search.Paths, v.Patch.Paths()...)
		}
		for _, symbol := range c.Symbols {
			search.Words = append(search.Words, symbol[strings.LastIndexByte(symbol, '.')+1:])
		}
	}
	if len(search.Words) > 0 { // a name is declared in the package or in one that it imports, and those are what a commit's origin has
		origin := o.Input.Origins[0]
		if offer, ok := o.Input.Offers[t.Fix]; ok {
			origin = offer.From
		}
		for name := range origin.Files {
			if dir := path.Dir(name); dir != "." && !slices.Contains(search.Paths, dir) {
				search.Paths = append(search.Paths, dir)
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, searchTime)
	defer cancel()
	return git.Repo{Dir: o.Input.History.Dir}.Earlier(ctx, search)
}

// trial ports a change on top of earlier commits, in memory.
type trial struct {
	run
	request port.Request
	// compile is set if the change merges, and is in conflict because it would not compile.
	compile bool
}

// with returns the commits that could be ported, if they resolve the change's conflicts.
func (t trial) with(ctx context.Context, commits []earlierCommit) (ported []earlierCommit, err error) {
	request := t.request
	for _, c := range commits {
		source, err := t.OriginTree(ctx, c.origin, nil)
		if err != nil {
			return nil, err
		}
		outcome, err := port.Port(ctx, port.Request{Patch: c.patch, Source: source, Target: request.Target, SkipMissing: request.SkipMissing})
		if err != nil {
			return nil, err
		}
		if outcome.Status == port.Ported || outcome.Status == port.Conflict && merges(outcome) {
			request.Target, ported = outcome.Tree, append(ported, c)
		}
	}
	if len(ported) == 0 {
		return nil, nil
	}
	if request.Provider = nil; !t.compile {
		request.Checker = nil
	}
	outcome, err := port.Port(ctx, request)
	if err != nil || !merges(outcome) || t.compile && outcome.Status == port.Conflict {
		return nil, err
	}
	return ported, ctx.Err()
}

// merges is true of a port that at most does not compile. The commits for that are searched for when its turn comes.
func merges(o *port.Outcome) bool {
	return !slices.ContainsFunc(o.Conflicts, func(c merge.Conflict) bool { return !c.Compile })
}

// fewest leaves out each commit that the change can do without.
func (t trial) fewest(ctx context.Context, needed []earlierCommit) ([]earlierCommit, error) {
	for _, c := range slices.Backward(needed) {
		rest := slices.DeleteFunc(slices.Clone(needed), func(other earlierCommit) bool { return other.id == c.id })
		if len(rest) == len(needed) {
			continue
		}
		if fewer, err := t.with(ctx, rest); err != nil {
			return nil, err
		} else if len(fewer) > 0 {
			needed = fewer
		}
	}
	return needed, nil
}
