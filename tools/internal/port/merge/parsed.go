package merge

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"sync"

	"github.com/kubequilt/kubequilt/tools/internal/patch"
	"github.com/kubequilt/kubequilt/tools/internal/port/gofmt"
)

// readings are the ways in which one text is read. The merge and each of its
// checks want the same few texts, and reading them is most of a port's time.
type readings struct {
	tree       func() (*ast.File, error)
	file       func() (*file, error)
	statements func() map[scoped]int
}

// read holds readings by their text, until a port ends.
var read sync.Map

func parsed(src string) *readings {
	if r, known := read.Load(src); known {
		return r.(*readings)
	}
	r, _ := read.LoadOrStore(src, &readings{
		tree: sync.OnceValues(func() (*ast.File, error) {
			return parser.ParseFile(token.NewFileSet(), "", src, parser.SkipObjectResolution)
		}),
		file:       sync.OnceValues(func() (*file, error) { return readFile(src) }),
		statements: sync.OnceValue(func() map[scoped]int { return findStatements(src) }),
	})
	return r.(*readings)
}

func parseFile(src string) (*file, error) { return parsed(src).file() }

func simpleStatements(src string) map[scoped]int { return parsed(src).statements() }

// parseTree gives whatever parses.
func parseTree(src string) *ast.File {
	tree, _ := parsed(src).tree()
	return tree
}

func (p *porter) plainlySound(base, ours, theirs, text string) bool {
	once, _ := p.sound.LoadOrStore([3]string{base, ours, theirs}, sync.OnceValue(func() bool { return plainlySound(base, ours, theirs, text) }))
	return once.(func() bool)()
}

// readAhead does on another CPU what the merge will want of each Go file, last
// file first. The function that it returns forgets every reading.
func (p *porter) readAhead(names []string) func() {
	var ahead sync.WaitGroup
	ahead.Go(func() {
		for _, name := range slices.Backward(slices.DeleteFunc(names, func(name string) bool { return !gofmt.Covers(name) })) {
			var texts [3]string
			for i, tree := range []*patch.Tree{p.source, p.patched, p.target} {
				f, _ := tree.Read(name) // the merge reports a failure
				texts[i] = string(f.Bytes())
			}
			if text, conflicts := Lines(texts[0], texts[1], texts[2]); conflicts == 0 && text != "" {
				if texts[0] != "" && texts[0] != texts[2] {
					p.plainlySound(texts[0], texts[1], texts[2], text)
				}
				parseTree(text)
				_ = gofmt.Check([]byte(texts[2]), []byte(text)) // it remembers what is clean
			}
		}
	})
	return func() {
		ahead.Wait()
		read.Clear()
	}
}
