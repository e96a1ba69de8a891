package series

import "strings"

// AddFooter puts comment lines below the last patch of the series file, unless they are there.
func (b *Branch) AddFooter(comments string) {
	if text := strings.TrimSpace(comments); !strings.Contains(b.footer, text) {
		b.footer += strings.TrimRight(comments, "\n") + "\n"
	}
}
