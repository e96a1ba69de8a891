package merge

import "strings"

// outlines cuts a Go file into small files that together have its top-level declarations.
// To find one name, it is many times quicker to parse only those that mention it.
func outlines(src string) []string {
	short, ok := outline(src)
	if !ok {
		return []string{src}
	}
	var parts []string
	from, at := 0, 0
	for line := range strings.Lines(short) {
		if keyword, _, _ := strings.Cut(line, " "); keyword == "type" || keyword == "var" || keyword == "const" || keyword == "func" {
			parts, from = append(parts, "package p\n"+short[from:at]), at
		}
		at += len(line)
	}
	parts = append(parts, "package p\n"+short[from:])
	parts[0] = strings.TrimPrefix(parts[0], "package p\n") // it has the file's own clause
	return parts
}

// outline is a Go file without its comments and the text of its raw strings, and with nothing between the
// outermost braces other than those of a struct or an interface. It fails if quotes, comments or braces do not close.
func outline(src string) (string, bool) {
	var out strings.Builder
	depth, kept := 0, true
	for at := 0; ; {
		next := strings.IndexAny(src[at:], "{}/\"'`")
		if next < 0 {
			return out.String() + src[at:], depth == 0
		}
		from := at + next
		to := endOfLexeme(src, from)
		if to < 0 {
			return "", false
		}
		lexeme := src[from:to]
		if kept {
			out.WriteString(src[at:from])
		}
		if lexeme == "}" {
			depth--
			kept = kept || depth == 0
		}
		if kept {
			out.WriteString(shortened(lexeme))
		}
		if lexeme == "{" {
			if depth++; depth == 1 {
				before := strings.TrimRight(strings.TrimSuffix(out.String(), "{"), " \t\r\n")
				kept = strings.HasSuffix(before, "struct") || strings.HasSuffix(before, "interface")
			}
		}
		at = to
	}
}

// endOfLexeme returns the end of the comment, literal or single byte at from, or -1 if it has none.
func endOfLexeme(src string, from int) int {
	after := func(skip int, closing string) int {
		if n := strings.Index(src[from+skip:], closing); n >= 0 {
			return from + skip + n + len(closing)
		}
		return -1
	}
	switch first := src[from]; {
	case strings.HasPrefix(src[from:], "//"):
		return after(2, "\n")
	case strings.HasPrefix(src[from:], "/*"):
		return after(2, "*/")
	case first == '`':
		return after(1, "`")
	case first == '"' || first == '\'':
		for at := from + 1; at < len(src); at++ {
			switch src[at] {
			case first:
				return at + 1
			case '\\':
				at++
			}
		}
		return -1
	}
	return from + 1
}

// shortened empties a raw string, and replaces a comment by the white space that it counts as.
func shortened(lexeme string) string {
	switch {
	case lexeme[0] == '`':
		return "``"
	case len(lexeme) < 2 || lexeme[0] != '/':
		return lexeme
	case strings.Contains(lexeme, "\n"):
		return "\n"
	}
	return " "
}
