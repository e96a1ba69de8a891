package kubequilt_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/russross/blackfriday/v2"
)

func TestLinksResolve(t *testing.T) {
	repo := os.DirFS(".")
	for _, pattern := range []string{"*.md", "docs/*.md", "patches/*.md", "patches/*/*.md"} {
		pages, err := fs.Glob(repo, pattern)
		if err != nil || len(pages) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, page := range pages {
			for _, problem := range brokenLinks(t, repo, page) {
				t.Errorf("%s: %s", page, problem)
			}
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	repo := fstest.MapFS{
		"README.md": {Data: []byte("# The `top.yaml` file\n\n## Limits\n\n## Limits\n\n```sh\n# comment\n```\n")},
		"docs/a.md": {Data: []byte("# Here\n\n[ok](../README.md#the-topyaml-file) [ok](../README.md#limits-1) [ok](#here) [ok](../docs)\n" +
			"[ok](https://example.com/x) `[code](gone.md)` ![bad](gone.png) [bad](../README.md#comment)\n\n| A |\n|---|\n| [bad](#there) |\n")},
	}
	want := []string{"gone.png: no such file", "../README.md#comment: no such heading", "#there: no such heading"}
	if got := brokenLinks(t, repo, "docs/a.md"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// brokenLinks describes each relative link of a page whose file or heading does not exist.
func brokenLinks(t *testing.T, repo fs.FS, page string) (problems []string) {
	t.Helper()
	for _, node := range find(parse(t, repo, page), blackfriday.Link, blackfriday.Image) {
		link, err := url.Parse(string(node.Destination))
		if err != nil {
			problems = append(problems, err.Error())
			continue
		}
		if link.IsAbs() {
			continue
		}
		target := page
		if link.Path != "" {
			target = path.Join(path.Dir(page), link.Path)
		}
		info, err := fs.Stat(repo, target)
		if err != nil {
			problems = append(problems, link.String()+": no such file")
			continue
		}
		if info.IsDir() {
			target = path.Join(target, "README.md")
		}
		if link.Fragment != "" && !slices.Contains(anchors(parse(t, repo, target)), link.Fragment) {
			problems = append(problems, link.String()+": no such heading")
		}
	}
	return problems
}

var droppedFromAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)

// anchors names a page's headings as GitHub does, which differs from blackfriday around punctuation.
func anchors(page *blackfriday.Node) (names []string) {
	seen := map[string]int{}
	for _, heading := range find(page, blackfriday.Heading) {
		var text strings.Builder
		for _, part := range find(heading, blackfriday.Text, blackfriday.Code) {
			text.Write(part.Literal)
		}
		name := strings.ReplaceAll(droppedFromAnchor.ReplaceAllString(strings.ToLower(text.String()), ""), " ", "-")
		if n := seen[name]; n > 0 {
			names = append(names, fmt.Sprintf("%s-%d", name, n))
		} else {
			names = append(names, name)
		}
		seen[name]++
	}
	return names
}

func parse(t *testing.T, repo fs.FS, page string) *blackfriday.Node {
	t.Helper()
	text, err := fs.ReadFile(repo, page)
	if err != nil {
		t.Fatal(err)
	}
	return blackfriday.New(blackfriday.WithExtensions(blackfriday.CommonExtensions)).Parse(text)
}

// find returns the nodes of the given types under root, in the order of the text.
func find(root *blackfriday.Node, types ...blackfriday.NodeType) (nodes []*blackfriday.Node) {
	root.Walk(func(node *blackfriday.Node, entering bool) blackfriday.WalkStatus {
		if entering && slices.Contains(types, node.Type) {
			nodes = append(nodes, node)
		}
		return blackfriday.GoToNext
	})
	return nodes
}
