package importer

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// maxComments is how much of the comments right above a PatchN: line is kept.
const maxComments = 8 << 10

var (
	specTag     = regexp.MustCompile(`(?i)^(?:(name|version|release|url)|patch(\d*))\s*:\s*(.*)$`)
	specSection = regexp.MustCompile(`^%(package|description|prep|conf|build|install|check|clean|files|changelog|patchlist|sourcelist|generate_buildrequires|(pre|post)(un|trans)?|(file)?trigger\w*)$`)
	definition  = regexp.MustCompile(`(?s)^%\w+\s+(\w+)(\([^)]*\))?\s*(.*)$`)
	// guardedPatch is a line such as %{?with_x:Patch1: x.patch}.
	guardedPatch = regexp.MustCompile(`(?i)^%\{[!?]+\w+:\s*(patch\d*\s*:|%(auto)?patch)`)
)

// specReader interprets the parts of an RPM spec that concern its patches.
type specReader struct {
	macros
	number     int // of the line
	section    string
	comments   string
	conditions []condition
	declared   []*specPatch
	byNumber   map[int]*specPatch
	next       int // the number of a patch that has none
	applied    []series.Line
	applies    bool // whether the spec has any line that applies patches
	movedAt    int  // the line of a cd or pushd that is in force
	warnings   []string
}

// specPatch is a PatchN: line.
type specPatch struct {
	series.Line
	n       int
	applied bool
}

// condition is an open %if.
type condition struct {
	line      int
	skip      bool  // the lines here do not count
	settled   bool  // no later branch counts
	undecided error // why it is not known whether they do
}

// parseSpec lists the patches that a spec applies, in that order.
func parseSpec(data []byte, given map[string]string) ([]series.Line, []string, error) {
	r := &specReader{macros: macros{given: given, defined: map[string]macro{}}, byNumber: map[int]*specPatch{}}
	lines := strings.Split(textfile.Clean(data), "\n")
	for i := 0; i < len(lines); i++ {
		r.number = i + 1
		line := strings.TrimSpace(lines[i])
		if strings.HasPrefix(line, "%global") || strings.HasPrefix(line, "%define") {
			first := i
			for open := 0; i < len(lines)-1; i++ {
				if open > 0 || strings.Contains(lines[i], "%{") {
					open += strings.Count(lines[i], "{") - strings.Count(lines[i], "}")
				}
				if !strings.HasSuffix(lines[i], `\`) && open <= 0 {
					break
				}
			}
			line = strings.TrimSpace(strings.Join(lines[first:i+1], "\n"))
		}
		if err := r.read(line); err != nil {
			return nil, nil, fmt.Errorf("line %d: %w", r.number, err)
		}
	}
	if len(r.conditions) > 0 {
		return nil, nil, fmt.Errorf("line %d: the %%if has no %%endif", r.innermost().line)
	}
	for _, p := range r.declared {
		if !r.applies {
			r.apply(p, 1)
		} else if !p.applied {
			r.warnings = append(r.warnings, fmt.Sprintf("the spec never applies Patch%d, so %s is left out", p.n, p.Path))
		}
	}
	return r.applied, r.warnings, nil
}

func (r *specReader) innermost() condition {
	if len(r.conditions) == 0 {
		return condition{}
	}
	return r.conditions[len(r.conditions)-1]
}

func (r *specReader) read(line string) error {
	above := r.comments
	if strings.HasPrefix(line, "#") {
		if len(above) < maxComments {
			r.comments += strings.ReplaceAll(line, "%%", "%") + "\n"
		}
		return nil
	}
	r.comments = ""
	words := strings.Fields(line)
	if len(words) == 0 || words[0] == "%dnl" {
		return nil
	}
	if isConditional, err := r.conditional(words); isConditional {
		return err
	}
	if r.innermost().skip {
		r.applies = r.applies || patchCommand.MatchString(words[0])
		return nil
	}
	if guardedPatch.MatchString(line) && strings.HasSuffix(line, "}") {
		guard, rest, _ := strings.Cut(line, ":")
		if holds, err := r.expand(guard+":1}", 0); err != nil || holds == "" {
			return err
		}
		r.comments = above
		return r.read(strings.TrimSpace(strings.TrimSuffix(rest, "}")))
	}
	tag := specTag.FindStringSubmatch(line)
	inPreamble := r.section == "" || r.section == "%package"
	switch {
	case specSection.MatchString(words[0]):
		r.section = words[0]
	case r.definition(line, words):
	case words[0] == "%include":
		r.warnings = append(r.warnings, fmt.Sprintf("line %d of the spec: %%include is not followed, so any patches there are left out", r.number))
	case r.section == "%patchlist":
		return r.declare("", line, above)
	case inPreamble && tag != nil && tag[1] == "":
		return r.declare(tag[2], tag[3], above)
	case r.section == "" && tag != nil:
		r.define(strings.ToLower(tag[1]), r.expanded(tag[3]))
	case r.section == "%prep" && (words[0] == "cd" || words[0] == "pushd"):
		r.movedAt = r.number
		return r.command(line, words)
	case r.section == "%prep" && words[0] == "popd":
		r.movedAt = 0
	case r.section == "%prep" || inPreamble:
		before := len(r.applied)
		err := r.command(line, words)
		if r.movedAt > 0 && len(r.applied) > before {
			r.warnings = append(r.warnings, fmt.Sprintf("line %d of the spec changes directory, and is not followed: check that the patches below it are for the top of the tree", r.movedAt))
			r.movedAt = 0
		}
		return err
	}
	return nil
}

// conditional interprets %if and the related directives, and reports whether the line is one of them.
func (r *specReader) conditional(words []string) (bool, error) {
	kind, continues := words[0], strings.HasPrefix(words[0], "%el") || words[0] == "%endif"
	if continues && kind != "%else" && kind != "%endif" {
		kind = "%" + kind[len("%el"):]
	}
	if !slices.Contains([]string{"%if", "%ifarch", "%ifnarch", "%ifos", "%ifnos", "%else", "%endif"}, kind) {
		return false, nil
	}
	c := condition{line: r.number}
	if continues {
		if len(r.conditions) == 0 {
			return true, fmt.Errorf("%s with no %%if", words[0])
		}
		if c, r.conditions = r.innermost(), r.conditions[:len(r.conditions)-1]; kind == "%endif" {
			return true, nil
		}
	}
	outer := r.innermost()
	if c.skip, c.undecided = outer.skip || c.settled, cmp.Or(outer.undecided, c.undecided); !c.skip {
		holds, err := r.decide(kind, strings.Join(words[1:], " "))
		if c.skip, c.settled = err == nil && !holds, err == nil && holds; err != nil && c.undecided == nil {
			c.undecided = fmt.Errorf("it depends on the %s of line %d, which cannot be decided: %w", words[0], r.number, err)
		}
	}
	r.conditions = append(r.conditions, c)
	return true, nil
}

func (r *specReader) decide(kind, text string) (bool, error) {
	switch kind {
	case "%else":
		return true, nil
	case "%if":
		return r.holds(text)
	}
	target, err := "linux", error(nil)
	if strings.HasSuffix(kind, "arch") {
		target, err = r.expand("%{_target_cpu}", 0)
	}
	list, listErr := r.expand(text, 0)
	return slices.Contains(strings.Fields(strings.ReplaceAll(list, ",", " ")), target) != strings.HasPrefix(kind, "%ifn"), cmp.Or(err, listErr)
}

// definition takes a line that defines a macro, and reports whether it is one.
func (r *specReader) definition(line string, words []string) bool {
	m := definition.FindStringSubmatch(line)
	if m == nil {
		return false
	}
	switch name, body := m[1], m[3]; words[0] {
	case "%global":
		r.define(name, r.expanded(body))
	case "%define":
		r.define(name, macro{body: body})
	case "%undefine":
		r.define(name, macro{absent: true})
	case "%bcond_with", "%bcond_without":
		r.define("with_"+name, macro{body: "1", absent: words[0] == "%bcond_with"})
	case "%bcond":
		on, err := r.holds(body)
		r.define("with_"+name, macro{body: "1", absent: !on, err: err})
	default:
		return false
	}
	return true
}

func (r *specReader) expanded(text string) macro {
	body, err := r.expand(text, 0)
	return macro{body: body, literal: true, err: err}
}

// define defers any error until the macro is used, because most macros have nothing to do with patches.
func (r *specReader) define(name string, m macro) {
	m.err = cmp.Or(r.innermost().undecided, m.err)
	r.defined[name] = m
}

func (r *specReader) declare(digits, value, comments string) error {
	name, err := r.expand(value, 0)
	if err = cmp.Or(r.innermost().undecided, err); err != nil {
		return err
	}
	if strings.Contains(name, "://") { // rpm looks for what follows the last slash, or an = after it
		name = path.Base(name)
		name = name[strings.LastIndexByte(name, '=')+1:]
	}
	n := r.next
	if digits != "" {
		if n, err = strconv.Atoi(digits); err != nil {
			return fmt.Errorf("%.40s is too large for a patch's number", digits)
		}
	}
	switch name = strings.TrimSpace(name); {
	case name == "":
		return errors.New("the patch has no name")
	case r.byNumber[n] != nil:
		return fmt.Errorf("there is a Patch%d on line %d already", n, r.byNumber[n].Number)
	case len(r.declared) == maxPatches:
		return fmt.Errorf("one import has a limit of %d patches, and there are more", maxPatches)
	}
	p := &specPatch{Line: series.Line{Path: name, Number: r.number, Above: comments}, n: n}
	r.declared, r.byNumber[n], r.next = append(r.declared, p), p, max(r.next, n+1)
	return nil
}
