package importer

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
)

var driveLetter = regexp.MustCompile(`^[A-Za-z]:/`)

func (in *Input) readSeries(file string, data []byte) error {
	lines, footer, err := series.ParseList(data)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	in.Kind, in.footer = Quilt, footer
	dir := filepath.Dir(file)
	return in.addListed(file, lines, dir, filepath.Join(dir, "patches")) // quilt looks for a series beside patches/ too
}

func (in *Input) readSpec(file string, data []byte, macros map[string]string) error {
	lines, warnings, err := parseSpec(data, macros)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	in.Kind, in.warnings = Spec, append(in.warnings, warnings...)
	dirs := []string{filepath.Dir(file), filepath.Join(filepath.Dir(file), "SOURCES")}
	if filepath.Base(dirs[0]) == "SPECS" {
		dirs = append(dirs, filepath.Join(filepath.Dir(dirs[0]), "SOURCES"))
	}
	err = in.addListed(file, lines, dirs...)
	for _, p := range in.patches {
		p.above = strings.TrimSuffix(p.above, "# "+p.Subject+"\n") // specs repeat the subject, which the patch has
	}
	return err
}

// addListed reads the patches that a list names, each from the first of dirs that has it.
func (in *Input) addListed(list string, lines []series.Line, dirs ...string) error {
	listedAt := map[string]int{}
	for _, line := range lines {
		line.Path = path.Clean(strings.ReplaceAll(line.Path, `\`, "/"))
		if !filepath.IsLocal(line.Path) || driveLetter.MatchString(line.Path) {
			return fmt.Errorf("%s:%d: %q leaves the directory of the list; copy the patch into it", list, line.Number, line.Path)
		}
		if first, twice := listedAt[line.Path]; twice {
			return fmt.Errorf("%s:%d: %s is listed on line %d already", list, line.Number, line.Path, first)
		}
		listedAt[line.Path] = line.Number
		dir := dirs[max(0, slices.IndexFunc(dirs, func(dir string) bool { return exists(filepath.Join(dir, line.Path)) }))]
		if err := in.addConfined(dir, line); err != nil {
			return fmt.Errorf("%s:%d: %w", list, line.Number, err)
		}
	}
	return nil
}

// addConfined adds a patch file, and refuses a link that leads out of dir.
func (in *Input) addConfined(dir string, line series.Line) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return in.addFile(root.FS(), dir, line)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
