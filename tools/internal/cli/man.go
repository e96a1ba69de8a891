package cli

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/kubequilt/kubequilt/tools/internal/repo"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

func (a *app) manCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "man --out DIR",
		Short: "Write a man page for each command",
		Long: `Write kubequilt.1 and a page for each command into DIR, and leave its other files alone.
The pages carry a date only if SOURCE_DATE_EPOCH gives one.`,
		Example: "  kubequilt man --out ~/.local/share/man/man1",
		Args:    cobra.NoArgs,
		RunE: a.action(func(context.Context, []string) error {
			if out == "" {
				return fault.BadInput("--out is empty; name a directory")
			}
			date, err := repo.SourceDate(time.Time{})
			if err != nil {
				return err
			}
			// Use a separate command tree, because making the pages rewrites the help texts.
			pages, err := manPages(new(app).rootCommand(), a.path(out), date)
			if err != nil {
				return err
			}
			if err := safefile.Commit(pages); errors.Is(err, syscall.ENOTDIR) {
				return fault.BadInput("--out %s: %w", out, err)
			} else if err != nil {
				return err
			}
			var result struct {
				Pages []string `json:"pages"`
			}
			for _, page := range pages {
				result.Pages = append(result.Pages, page.Path)
			}
			return a.print(result, func(t *text) { t.line("wrote %s to %s", count(len(pages), "page", "pages"), out) })
		}),
	}
	cmd.Flags().StringVarP(&out, "out", "o", "", "write the pages into `DIR`")
	cmd.MarkFlagsOneRequired("out")
	return cmd
}

// manPages renders cmd and the commands below it.
func manPages(cmd *cobra.Command, dir string, date time.Time) ([]safefile.Change, error) {
	cmd.DisableAutoGenTag = true
	cmd.Use, cmd.Long = escapeMarkdown(cmd.Use), escapeMarkdown(cmd.Long)
	var page bytes.Buffer
	header := &doc.GenManHeader{Date: &date, Source: "kubequilt " + toolVersion(), Manual: "kubequilt manual"}
	if err := doc.GenMan(cmd, header, &page); err != nil {
		return nil, err
	}
	data := manOption.ReplaceAll(page.Bytes(), []byte(".TP\n$1\n"))
	if date.IsZero() { // cobra insists on a date
		data = bytes.Replace(data, []byte(date.Format("Jan 2006")), nil, 1)
	}
	pages := []safefile.Change{{Path: filepath.Join(dir, strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1"), Data: data}}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			more, err := manPages(sub, dir, date)
			if err != nil {
				return nil, err
			}
			pages = append(pages, more...)
		}
	}
	return pages, nil
}

// manOption matches a flag as cobra writes it, a form that man would run together with the flag's description.
var manOption = regexp.MustCompile(`(?m)^(?:\.PP\n)?(\\fB-.*?)(?:\[=false\])?\n\t`)

var codeOrMarkup = regexp.MustCompile("`[^`]*`|[*_<\\\\]")

// escapeMarkdown keeps help as it is written: cobra reads it as Markdown, where * and _ vanish.
func escapeMarkdown(help string) string {
	return codeOrMarkup.ReplaceAllStringFunc(help, func(match string) string {
		if match[0] == '`' {
			return match
		}
		return `\` + match
	})
}
