package importer

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strconv"
	"strings"
)

// Macros that refer to each other can grow without end.
const (
	maxMacroDepth = 32
	maxMacroWork  = 32 << 20 // bytes, in one spec
	maxCondition  = 4 << 10
)

var errRunaway = errors.New("the macros refer to themselves, or grow past the limit")

var (
	macroName    = regexp.MustCompile(`^[A-Za-z_]\w*`)
	leadingZeros = regexp.MustCompile(`(^|[^\w".])0+(\d)`)
)

// macro is a definition, or the reason why its value cannot be known.
type macro struct {
	body    string
	literal bool // expanded already
	absent  bool // known not to be defined
	err     error
}

// macros expands the simple macros of a spec. It runs nothing.
type macros struct {
	given   map[string]string // set by the user; an empty value undefines a macro
	defined map[string]macro
	work    int
}

func (m *macros) lookUp(name string) (macro, error) {
	if value, ok := m.given[name]; ok {
		return macro{body: value, absent: value == ""}, nil
	}
	found, ok := m.defined[name]
	if !ok {
		return found, fmt.Errorf("the spec does not define %%{%[1]s}; give its value with --define %[1]s=VALUE, or --define %[1]s= for none", name)
	}
	return found, found.err
}

func (m *macros) expand(text string, depth int) (string, error) {
	if m.work += len(text) + 1; depth > maxMacroDepth || m.work > maxMacroWork {
		return "", errRunaway
	}
	var out strings.Builder
	for {
		plain, rest, found := strings.Cut(text, "%")
		if out.WriteString(plain); !found {
			return out.String(), nil
		}
		call := macroName.FindString(rest)
		switch {
		case strings.HasPrefix(rest, "("), strings.HasPrefix(rest, "["):
			return "", fmt.Errorf("%%%.40s needs a shell or rpm, and nothing in a spec is run", rest)
		case strings.HasPrefix(rest, "{"):
			end := closingBrace(rest)
			if end < 0 {
				return "", fmt.Errorf("%%%.40s lacks its closing brace", rest)
			}
			call, text = rest[1:end], rest[end+1:]
		case call == "":
			out.WriteByte('%')
			text = strings.TrimPrefix(rest, "%")
			continue
		default:
			text = rest[len(call):]
		}
		value, err := m.call(call, depth+1)
		if err != nil {
			return "", err
		}
		out.WriteString(value)
	}
}

func closingBrace(text string) int {
	open := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			open++
		case '}':
			if open--; open == 0 {
				return i
			}
		}
	}
	return -1
}

// call expands what stands between %{ and }.
func (m *macros) call(call string, depth int) (string, error) {
	rest := strings.TrimLeft(call, "!?")
	flags, name := call[:len(call)-len(rest)], macroName.FindString(rest)
	argument := rest[len(name):]
	switch {
	case call == "nil":
		return "", nil
	case strings.HasPrefix(argument, " ") && (name == "with" || name == "without" || name == "defined" || name == "undefined"):
		subject := strings.TrimSpace(argument)
		if strings.HasPrefix(name, "with") {
			subject = "with_" + subject
		}
		found, err := m.lookUp(subject)
		return truth(found.absent == (name == "without" || name == "undefined")), err
	case name == "" || argument != "" && (flags == "" || argument[0] != ':'):
		return "", fmt.Errorf("%%{%.40s} needs rpm, and nothing in a spec is run", call)
	}
	found, err := m.lookUp(name)
	switch negated := strings.Contains(flags, "!"); {
	case err != nil:
		return "", err
	case found.absent != negated:
		return "", nil
	case argument != "":
		return m.expand(argument[1:], depth)
	case found.literal:
		if m.work += len(found.body); m.work > maxMacroWork {
			return "", errRunaway
		}
		return found.body, nil
	}
	return m.expand(found.body, depth)
}

func truth(is bool) string {
	if is {
		return "1"
	}
	return "0"
}

// holds evaluates the condition of an %if, whose syntax is nearly Go's.
func (m *macros) holds(condition string) (bool, error) {
	text, err := m.expand(condition, 0)
	if err != nil {
		return false, err
	}
	if len(text) <= maxCondition {
		if expr, err := parser.ParseExpr(leadingZeros.ReplaceAllString(text, "$1$2")); err == nil {
			if value, ok := evaluate(expr); ok {
				return isTrue(value), nil
			}
		}
	}
	return false, fmt.Errorf("%.80q is more than a comparison of numbers or strings", text)
}

func isTrue(value string) bool { return value != "0" && value != `""` }

// evaluate returns a number, or a string in its quotes.
func evaluate(expr ast.Expr) (string, bool) {
	switch e := expr.(type) {
	case *ast.BasicLit:
		return e.Value, e.Kind == token.INT || e.Kind == token.STRING
	case *ast.ParenExpr:
		return evaluate(e.X)
	case *ast.UnaryExpr:
		x, ok := evaluate(e.X)
		return truth(!isTrue(x)), ok && e.Op == token.NOT
	case *ast.BinaryExpr:
		x, xOK := evaluate(e.X)
		y, yOK := evaluate(e.Y)
		order := strings.Compare(x, y)
		if a, err := strconv.Atoi(x); err == nil {
			if b, err := strconv.Atoi(y); err == nil {
				order = a - b
			}
		}
		result, known := map[token.Token]bool{
			token.LAND: isTrue(x) && isTrue(y), token.LOR: isTrue(x) || isTrue(y),
			token.EQL: order == 0, token.NEQ: order != 0, token.LSS: order < 0, token.LEQ: order <= 0, token.GTR: order > 0, token.GEQ: order >= 0,
		}[e.Op]
		return truth(result), xOK && yOK && known
	}
	return "", false
}
