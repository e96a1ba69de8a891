package series

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/textfile"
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
	trailingComment = regexp.MustCompile(`(^|[ \t]+)#.*`)
	stripOption     = regexp.MustCompile(`^-p(\d)$`)
)

// ParseList reads a quilt series file. The footer is the comments after the last patch.
func ParseList(data []byte) (lines []Line, footer string, err error) {
	var comments strings.Builder
	number := 0
	for text := range strings.Lines(textfile.Clean(data)) {
		number++
		text = strings.TrimSpace(text)
		comment := trailingComment.FindString(text)
		words := strings.Fields(strings.TrimSuffix(text, comment))
		if len(words) == 0 {
			comments.WriteString(text + "\n")
			continue
		}
		line := Line{Path: strings.TrimPrefix(words[0], "./"), Strip: 1, Number: number, Above: comments.String(), Beside: comment}
		for _, option := range words[1:] {
			m := stripOption.FindStringSubmatch(option)
			if m == nil {
				return nil, "", fmt.Errorf("line %d: unexpected %q after the patch's name; only -pN and a # comment may follow it", number, option)
			}
			line.Strip, _ = strconv.Atoi(m[1]) // matched above
		}
		lines = append(lines, line)
		comments.Reset()
	}
	return lines, comments.String(), nil
}

func (l Line) String() string {
	option := ""
	if l.Strip != 1 {
		option = fmt.Sprintf(" -p%d", l.Strip)
	}
	return l.Above + l.Path + option + l.Beside + "\n"
}
