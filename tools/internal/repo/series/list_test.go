package series

import (
	"slices"
	"strings"
	"testing"
)

const goodList = "# top\n\na/1.30.patch # why\nb/1.30.patch -p0\n# end\n"

func formatList(lines []Line, footer string) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.String())
	}
	return text.String() + footer
}

func spaced(ascii string) string { return strings.Join(strings.Split(ascii, ""), "\x00") }

var savedLists = map[string]string{
	"clean":            goodList,
	"CRLF and BOM":     "\ufeff" + strings.ReplaceAll(goodList, "\n", " \r\n"),
	"CRLF twice":       strings.ReplaceAll(goodList, "\n", "\r\r\n"),
	"CR":               strings.ReplaceAll(goodList, "\n", "\r"),
	"UTF-16LE":         "\xff\xfe" + spaced(strings.ReplaceAll(goodList, "\n", "\r\n")) + "\x00",
	"UTF-16BE":         "\xfe\xff\x00" + spaced(goodList),
	"UTF-16, no BOM":   spaced(goodList) + "\x00",
	"a BOM inside":     strings.Replace(goodList, "b/", "\ufeffb/", 1),
	"backslashes":      strings.ReplaceAll(strings.Replace(goodList, "b/", "./b/", 1), "/", `\`),
	"no last newline":  strings.TrimSpace(goodList),
	"Ctrl-Z":           goodList + "\x1a",
	"a spaced option":  strings.Replace(goodList, " -p0", "\t-p 0", 1),
	"a long option":    strings.Replace(goodList, "-p0", "--strip=0", 1),
	"a no-break space": strings.Replace(goodList, " -p0", "\u00a0-p0", 1),
}

func TestSavedLists(t *testing.T) {
	for name, text := range savedLists {
		lines, footer, err := ParseList([]byte(text))
		if err != nil || len(lines) != 2 || lines[1].Strip != 0 || lines[1].Number != 4 || formatList(lines, footer) != goodList {
			t.Errorf("%s is read as %#v, %q, %v", name, lines, footer, err)
		}
	}
}

var badLists = map[string]string{
	"a.patch -p1 -R":                       "in reverse",
	"a.patch --fuzz=3":                     "-pN is the only",
	"a.patch b.patch":                      "one patch per line",
	"a.patch\n" + spaced("b.patch\r\n"):    "line 2 has zero bytes",
	"\n<!DOCTYPE html>\n<html>\na.patch\n": "web page",
}

func TestBadLists(t *testing.T) {
	for text, want := range badLists {
		if _, _, err := ParseList([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// FuzzList wants a list that is written back to name the same patches.
func FuzzList(f *testing.F) {
	for _, text := range savedLists {
		f.Add(text)
	}
	for text := range badLists {
		f.Add(text)
	}
	f.Add("././a/b -p2\t#c\r")
	f.Add("a#b")
	f.Fuzz(func(t *testing.T, text string) {
		lines, footer, err := ParseList([]byte(text))
		if err != nil || slices.ContainsFunc(lines, func(l Line) bool { return !fixName.MatchString(strings.Replace(l.Path, "/", "", 1)) }) {
			return // no branch loads from it
		}
		again, _, err := ParseList([]byte(formatList(lines, footer)))
		if err != nil || !slices.EqualFunc(lines, again, func(a, b Line) bool { return a.Path == b.Path && a.Strip == b.Strip }) {
			t.Errorf("%#v came back as %#v, %v", lines, again, err)
		}
	})
}
