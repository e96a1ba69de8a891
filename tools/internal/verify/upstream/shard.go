package upstream

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Shard is part I of N of the specs. The zero value is all of them. It is a flag's value.
type Shard struct{ index, count int }

// Set reads I/N.
func (s *Shard) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return errors.New("want I/N with I from 1 to N, such as 2/4")
	}
	*s = Shard{index, count}
	return nil
}

func (s *Shard) String() string {
	if s.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.index, s.count)
}

// Type names the value in a flag's help.
func (*Shard) Type() string { return "string" }

// of deals the names out like cards, since neighbours take about as long as each other.
func (s Shard) of(names []string) []string {
	dealt := []string{}
	for i, name := range names {
		if s.count == 0 || i%s.count == s.index-1 {
			dealt = append(dealt, name)
		}
	}
	return dealt
}
