package merge

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"sync"

	"github.com/kubequilt/kubequilt/tools/internal/gofmt"
	"github.com/kubequilt/kubequilt/tools/internal/patch"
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

// parseAhead reads the files on another CPU, last first, so that it meets the
// merge halfway. The function that it returns forgets every reading.
func (p *porter) parseAhead(names []string) func() {
	var ahead sync.WaitGroup
	ahead.Go(func() {
		for _, name := range slices.Backward(names) {
			var texts []string
			for _, tree := range []*patch.Tree{p.target, p.patched, p.source} {
				if f, err := tree.Read(name); err == nil && f != nil && gofmt.Covers(name) {
					texts = append(texts, string(f.Data))
				}
			}
			if len(texts) == 3 && texts[0] != texts[2] {
				for _, text := range texts {
					_, _ = parseFile(text) // the merge reports what does not parse
					simpleStatements(text)
				}
			}
		}
	})
	return func() {
		ahead.Wait()
		read.Clear()
	}
}
