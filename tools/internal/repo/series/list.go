package series

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// Line is one patch of a quilt series file.
type Line struct {
	Path   string
	Strip  int // quilt's -pN
	Number int // of the line in the file, from 1
	// Above and Beside are the comments, which are written back.
	Above  string
	Beside string
}

var (
	trailingComment = regexp.MustCompile(`(^|[\s\p{Z}]+)#.*`)
	stripOption     = regexp.MustCompile(`^(?:-p|--strip=)(\d\d?)$`)
	spacedOption    = regexp.MustCompile(`(\s-p)\s+(\d)`)
)

// ParseList reads a quilt series file. The footer is the comments after the last patch.
func ParseList(data []byte) (lines []Line, footer string, err error) {
	// DOS editors end a file with Ctrl-Z, and files joined with cat each have a byte order mark.
	list := strings.ReplaceAll(strings.TrimSuffix(textfile.Clean(data), "\x1a"), "\ufeff", "")
	if textfile.IsWebPage(list) {
		return nil, "", errors.New("the file is a web page, not a series; download the raw file instead")
	}
	var comments strings.Builder
	number := 0
	for text := range strings.Lines(list) {
		number++
		if strings.Contains(text, "\x00") {
			return nil, "", fmt.Errorf("line %d has zero bytes, as when PowerShell's >> adds UTF-16 to a file; write the line again in UTF-8", number)
		}
		text = strings.TrimSpace(text)
		comment := trailingComment.FindString(text)
		words := strings.Fields(spacedOption.ReplaceAllString(strings.TrimSuffix(text, comment), "$1$2"))
		if len(words) == 0 {
			comments.WriteString(text + "\n")
			continue
		}
		line := Line{Path: listedPath(words[0]), Strip: 1, Number: number, Above: comments.String(), Beside: comment}
		for _, option := range words[1:] {
			m := stripOption.FindStringSubmatch(option)
			if m == nil {
				return nil, "", fmt.Errorf("line %d: unexpected %q after the patch's name; %s", number, option, optionAdvice(option))
			}
			line.Strip, _ = strconv.Atoi(m[1]) // matched above
		}
		lines = append(lines, line)
		comments.Reset()
	}
	return lines, comments.String(), nil
}

// listedPath converts Windows separators, and removes any leading "./".
func listedPath(word string) string {
	word = strings.ReplaceAll(word, `\`, "/")
	for strings.HasPrefix(word, "./") && word != "./" && word[2] != '#' {
		word = word[2:]
	}
	return word
}

func optionAdvice(word string) string {
	switch {
	case word == "-R" || word == "--reverse":
		return "quilt's option to apply a patch in reverse is not supported: reverse the file itself (`interdiff -q PATCH /dev/null`), and drop the option"
	case strings.HasPrefix(word, "-"):
		return "-pN is the only patch option that may follow the name"
	}
	return "a series has one patch per line, with no space in its name; only -pN and a # comment may follow the name"
}

func (l Line) String() string {
	option := ""
	if l.Strip != 1 {
		option = fmt.Sprintf(" -p%d", l.Strip)
	}
	return l.Above + l.Path + option + l.Beside + "\n"
}
