package git

import (
	"context"

	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

// TextExcluding is Text for a command that lists untracked files. Of the user's
// configuration it takes one setting, core.excludesFile, so that it lists what their own git does.
func (r Repo) TextExcluding(ctx context.Context, args ...string) (string, error) {
	file, err := Repo{Dir: r.Dir, Foreign: true}.Text(ctx, "config", "--path", "--get", "core.excludesFile")
	if err == nil {
		args = append([]string{"-c", "core.excludesFile=" + file}, args...)
	} else if unset := proc.ExitCode(err) == 1; !unset {
		return "", err
	}
	return r.Text(ctx, args...)
}
