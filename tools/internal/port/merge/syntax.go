package merge

import (
	"errors"
	"go/ast"
	"go/scanner"
	"go/token"
	"strings"
	"sync"
)

// A Go file is read as lists of items, and an item as tokens and further lists.
// Every byte is kept, so what neither side changed comes out as it went in.

// list is what stands between two brackets, or at the top of a file.
type list struct {
	kind  listKind
	head  string // white space before the first item
	items []*item
	text  string
	print string
}

// item is a declaration, statement, field, argument or element.
type item struct {
	doc    string // the comments above it, up to its first token
	code   string
	remark string // the comment that ends its line
	after  string // white space before the next item
	atoms  []atom
	// print is the code without its layout: equal prints mean the same code.
	print string
	node  ast.Node // nil for comments that end a list
	// key is the name that identifies it in its list, if it has one.
	key string
	// name is what a statement defines or a test is called, if no other item of its list has that name.
	// Unlike a key, it only helps to tell which items are the same.
	name string
	// indent is what precedes it on its line, if ownLine.
	indent  string
	ownLine bool
	words   map[string]int
	counted sync.Once
}

// atom is a token or a list.
type atom struct {
	space string
	text  string
	list  *list
}

// file is a parsed source file. The header runs to the end of the package clause.
type file struct {
	header string
	decls  *list
}

type lexeme struct {
	start, end int
	token      token.Token
}

// span is a list as the syntax tree gives it.
type span struct {
	kind  listKind
	end   int
	nodes []ast.Node
	// lastEnd is where the last item ends if "..." follows its node.
	lastEnd int
}

type reader struct {
	src     string
	lexemes []lexeme
	spans   map[int]span // of the current declaration, by start
}

var separators = strings.NewReplacer(",", "", ";", "")

// offset relies on each file having a file set of its own.
func offset(pos token.Pos) int { return int(pos) - 1 }

func readFile(src string) (*file, error) {
	if strings.Contains(src, "\r") { // the scanner drops them from its tokens
		return nil, errors.New("the file has carriage returns")
	}
	tree, err := parsed(src).tree()
	if err != nil {
		return nil, err
	}
	r := &reader{src: src}
	start := offset(tree.Name.End())
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), []byte(src), nil, scanner.ScanComments)
	for pos, tok, literal := s.Scan(); tok != token.EOF; pos, tok, literal = s.Scan() {
		if literal == "" {
			literal = tok.String()
		}
		if at := offset(pos); at >= start && (tok != token.SEMICOLON || literal == ";") {
			r.lexemes = append(r.lexemes, lexeme{at, at + len(literal), tok})
		}
	}
	return &file{header: src[:start], decls: r.list(start, span{kind: declarations, end: len(src), nodes: nodes(tree.Decls)})}, nil
}

func (r *reader) list(start int, s span) *list {
	l := &list{kind: s.kind, text: r.src[start:s.end]}
	at, space := start, &l.head
	for i := 0; i <= len(s.nodes); i++ {
		it, from := &item{}, s.end
		if i < len(s.nodes) {
			it.node, from = s.nodes[i], offset(s.nodes[i].Pos())
		}
		docStart, docEnd := r.gap(l, &at, from)
		*space = separators.Replace(r.src[at:docStart])
		lineStart := strings.LastIndexByte(r.src[:docStart], '\n') + 1
		it.indent = r.src[lineStart:docStart]
		it.ownLine = strings.TrimSpace(it.indent) == ""
		switch {
		case it.node != nil:
			to := offset(it.node.End())
			if i == len(s.nodes)-1 {
				to = max(to, s.lastEnd)
			}
			it.doc, it.code, it.key, at = r.src[docStart:from], r.src[from:to], keyOf(it.node, s.kind, r.src), to
			if s.kind == declarations {
				r.declaration(it, lineStart, from, to)
			} else {
				r.atoms(it, from, to)
			}
		case docStart < from:
			it.doc, it.after = r.src[docStart:docEnd], r.src[docEnd:from]
		default:
			continue
		}
		l.items, space = append(l.items, it), &it.after
	}
	var prints strings.Builder
	named := map[string]*item{}
	for _, it := range l.items {
		prints.WriteString(it.fullPrint() + "\x01")
		if name := nameOf(it.node); name != "" && it.key == "" {
			if first := named[name]; first != nil {
				first.name = ""
			} else {
				it.name, named[name] = name, it
			}
		}
	}
	l.print = prints.String()
	return l
}

// gap reads what lies before the item at from. A comment that ends the last
// item's line becomes its remark. The others are the next item's.
func (r *reader) gap(l *list, at *int, from int) (docStart, docEnd int) {
	docStart = from
	for ; len(r.lexemes) > 0 && r.lexemes[0].start < from; r.lexemes = r.lexemes[1:] {
		lex := r.lexemes[0]
		switch {
		case lex.token != token.COMMENT:
		case len(l.items) > 0 && docStart == from && !strings.Contains(r.src[*at:lex.start], "\n") &&
			(strings.Contains(r.src[lex.end:from], "\n") || len(r.lexemes) > 1 && r.lexemes[1].token == token.COMMA):
			l.items[len(l.items)-1].remark += " " + r.src[lex.start:lex.end]
			*at = lex.end
		default:
			docStart, docEnd = min(docStart, lex.start), lex.end
		}
	}
	return docStart, docEnd
}

// declaration reads the atoms of a top-level item, or takes those of one with the same text. Nothing in them tells their place.
func (r *reader) declaration(it *item, lineStart, from, to int) {
	once, _ := readDeclarations.LoadOrStore(r.src[lineStart:to], sync.OnceValue(func() *item {
		r.spans = findLists(it.node)
		r.atoms(it, from, to)
		return it
	}))
	if first := once.(func() *item)(); first != it {
		it.atoms, it.print = first.atoms, first.print
		for len(r.lexemes) > 0 && r.lexemes[0].start < to {
			r.lexemes = r.lexemes[1:]
		}
	}
}

func (r *reader) atoms(it *item, at, to int) {
	var prints strings.Builder
	for len(r.lexemes) > 0 && r.lexemes[0].start < to {
		lex := r.lexemes[0]
		r.lexemes = r.lexemes[1:]
		it.atoms = append(it.atoms, atom{space: r.src[at:lex.start], text: r.src[lex.start:lex.end]})
		prints.WriteString(r.src[lex.start:lex.end] + " ")
		at = lex.end
		if s, opens := r.spans[at]; opens {
			inner := r.list(at, s)
			it.atoms, at = append(it.atoms, atom{text: inner.text, list: inner}), s.end
			prints.WriteString("\x02" + inner.print + "\x03")
		}
	}
	it.print = prints.String()
}

func (it *item) fullPrint() string { return squeeze(it.doc) + it.print + squeeze(it.remark) }

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

// walk visits every item inside it, at any depth.
func (it *item) walk(visit func(*item)) {
	for _, a := range it.atoms {
		if a.list != nil {
			for _, inner := range a.list.items {
				visit(inner)
				inner.walk(visit)
			}
		}
	}
}

// inside lists the items within it that are the same code as other.
func (it *item) inside(other *item) []*item {
	var found []*item
	if other.print != "" && strings.Contains(it.print, other.print) {
		it.walk(func(inner *item) {
			if inner.print == other.print {
				found = append(found, inner)
			}
		})
	}
	return found
}

// head is the text before a statement's first block, or "" if it has none.
func (it *item) head() string {
	var head strings.Builder
	for _, a := range it.atoms {
		if a.list != nil && a.list.kind == statements {
			return head.String()
		}
		head.WriteString(a.text)
	}
	return ""
}

// heirsInside lists the items within it that are other, changed or not: the same
// code, or else items that are much alike and have other's name or head.
func (it *item) heirsInside(other *item) []*item {
	found := it.inside(other)
	if head := other.head(); len(found) == 0 && head+other.name != "" {
		it.walk(func(inner *item) {
			if inner.name == other.name && inner.head() == head && likeness(inner, other) > renamedLikeness {
				found = append(found, inner)
			}
		})
	}
	return found
}
