package merge

import (
	"fmt"
	"go/format"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// template is a file with places to edit, each written «as it is¦as edited».
// No two edits depend on each other, and many share a line or are neighbours.
const template = `package devices

type manager struct {
	mutex sync.«Mutex¦RWMutex»
	«¦// pending has no device yet.
	pending []string
	»healthy map[string]«bool¦state» // by «name¦identifier»
	retries «int¦uint»
}

var defaults = map[string]spec{
	"gpu": {count: «1¦2», shared: «false¦true»},
	«¦"fpga": {count: 8},
	»"nic": {count: «4¦16»},
}

// allocate «reserves¦claims» devices.
func (m *manager) allocate(«¦ctx context.Context, »pod *Pod, needed int«¦, force bool») error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	«¦m.refresh()
	»free, err := m.available(«¦ctx, »pod.Name, needed«¦, force»)
	if err != nil {
		return «err¦errors.Join(errBusy, err)»
	}
	for _, id := range free {
		«trace("considering")
		¦»switch m.kind(«¦logger, »id) {
		case shared:
			m.share(pod, id, «1¦2»)
		«¦case broken:
			continue
		»default:
			m.take(«¦ctx, »pod, id) // «exclusive¦for this pod alone»
		}
	}
	return m.save(«¦ctx, »pod, free)
}
`

var place = regexp.MustCompile(`(?s)«(.*?)¦(.*?)»`)

func formatted(src string) string { return string(must(format.Source([]byte(src)))) }

// render makes the edits whose owner is one of those given.
func render(owners []int, of ...int) string {
	n := -1
	return formatted(place.ReplaceAllStringFunc(template, func(text string) string {
		if n++; slices.Contains(of, owners[n]) {
			return place.FindStringSubmatch(text)[2]
		}
		return place.FindStringSubmatch(text)[1]
	}))
}

func drawOwners(random *rand.Rand, choices int) []int {
	owners := make([]int, strings.Count(template, "«"))
	for i := range owners {
		owners[i] = random.IntN(choices)
	}
	return owners
}

func TestIndependentEditsMerge(t *testing.T) {
	const us, them = 0, 1
	for seed := range uint64(200) {
		owners := drawOwners(rand.New(rand.NewPCG(seed, 0)), 3)
		got, result := carryOne(render(owners), render(owners, us), render(owners, them))
		if want := render(owners, us, them); got != want || len(result.Conflicts) > 0 {
			t.Fatalf("seed %d: conflicts %v and\n%s\nwant\n%s", seed, result.Conflicts, got, want)
		}
	}
}

// scramble inserts, deletes, moves and wraps statements, and lists the new ones.
func scramble(random *rand.Rand, statements []string, side string) (changed, added []string) {
	changed = slices.Clone(statements)
	for n := range 1 + random.IntN(2) {
		at, fresh := random.IntN(len(changed)), fmt.Sprintf("%s%d", side, n)
		switch old := changed[at]; random.IntN(5) {
		case 0:
			changed = slices.Insert(changed, at, fresh+"()")
		case 1:
			changed = slices.Delete(changed, at, at+1)
		case 2:
			changed = slices.Insert(slices.Delete(changed, at, at+1), random.IntN(len(changed)-1), old)
		case 3:
			changed[at] = "if " + fresh + " {\n" + old + "\n}"
		case 4:
			changed[at] = strings.Replace(old, "(", "("+fresh+", ", 1)
		}
	}
	return changed, regexp.MustCompile(side+`\d`).FindAllString(strings.Join(changed, " "), -1)
}

func TestAnyEditsAreKeptOrConflict(t *testing.T) {
	calls := []string{"lock", "load", "check", "store", "notify", "unlock"}
	var statements []string
	for _, call := range calls {
		statements = append(statements, fmt.Sprintf("%s(%[1]sKey, %[1]sValue)", call))
	}
	file := func(body []string) string {
		return formatted("package p\n\nfunc f() {\n" + strings.Join(body, "\n") + "\n}\n")
	}
	const rounds = 1500
	landed := 0
	for seed := range uint64(rounds) {
		random := rand.New(rand.NewPCG(seed, 1))
		mine, ourNames := scramble(random, statements, "ours")
		other, theirNames := scramble(random, statements, "theirs")
		base, ours, theirs := file(statements), file(mine), file(other)
		if got, result := carryOne(base, ours, base); got != ours || len(result.Conflicts)+len(result.Notes) > 0 {
			t.Fatalf("seed %d: the same base gives %+v and\n%s", seed, result, got)
		}
		got, result := carryOne(base, ours, theirs)
		if len(result.Conflicts) > 0 {
			continue
		}
		landed++
		fail := func(why string) {
			t.Fatalf("seed %d: %s\nours:\n%s\ntheirs:\n%s\nresult:\n%s", seed, why, ours, theirs, got)
		}
		if got != formatted(got) {
			fail("not formatted")
		}
		for _, name := range slices.Concat(ourNames, theirNames) {
			if strings.Count(got, name) != 1 {
				fail(name + " is not there once")
			}
		}
		for _, call := range calls {
			count := func(src string) int { return strings.Count(src, "\t"+call+"(") }
			if count(got) != min(count(ours), count(theirs)) {
				fail(call + " is lost, doubled or back from deletion")
			}
		}
	}
	if landed < rounds/4 {
		t.Errorf("only %d of %d merged, so this shows little", landed, rounds)
	}
}
