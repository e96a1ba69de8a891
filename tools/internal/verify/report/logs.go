package report

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// What a page embeds of the logs.
const (
	maxLog      = 16 << 10  // of the end of one file
	maxCellLogs = 512 << 10 // in one cell
)

// excerpt is the end of a log file, or why there is none.
type excerpt struct {
	Name, Text, Note string
	Size             int64
	Trimmed          bool
}

// splitLogPath cuts a path that any machine wrote into that machine's output
// directory and the rest, which is logs/LABEL or logs/LABEL/NAME.
func splitLogPath(recorded string) (origin, name string) {
	recorded = "/" + strings.TrimPrefix(recorded, "/")
	i := strings.LastIndex(recorded, "/logs/")
	if i < 0 || !fs.ValidPath(recorded[i+1:]) {
		return "", ""
	}
	return recorded[:i], recorded[i+1:]
}

// readLogs reads a run's log file. If the run has a directory of logs, it reads the harness's and the kubelet's,
// or every log if all is set. It follows no path or link out of dir.
func readLogs(dir, recorded string, all bool, budget *int) []excerpt {
	missing := []excerpt{{Note: "The logs did not come with this result."}}
	_, name := splitLogPath(recorded)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return missing
	}
	defer func() { _ = root.Close() }()
	info, err := root.Stat(name)
	if err != nil {
		return missing
	}
	names := []string{name}
	if info.IsDir() {
		names = []string{path.Join(name, "harness.log"), path.Join(name, "kubelet.log")}
		entries, _ := fs.ReadDir(root.FS(), name) // the two above are tried in any case
		for _, entry := range entries {
			if file := path.Join(name, entry.Name()); all && path.Ext(file) == ".log" && !slices.Contains(names, file) {
				names = append(names, file)
			}
		}
	}
	var logs []excerpt
	for _, name := range names {
		log, ok := tail(root, name)
		if !ok {
			continue
		}
		if !info.IsDir() { // its name only repeats the test's
			log.Name = "test output"
		}
		if len(log.Text) > *budget {
			log = excerpt{Note: name + " is left out, since this cell's logs have reached their limit."}
		}
		*budget -= len(log.Text)
		logs = append(logs, log)
	}
	if len(logs) == 0 {
		return missing
	}
	return logs
}

func tail(root *os.Root, name string) (excerpt, bool) {
	info, err := root.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return excerpt{}, false
	}
	f, err := root.Open(name)
	if err != nil {
		return excerpt{}, false
	}
	defer func() { _ = f.Close() }()
	start := max(0, info.Size()-maxLog)
	data, err := io.ReadAll(io.NewSectionReader(f, start, maxLog))
	if _, rest, _ := bytes.Cut(data, []byte("\n")); start > 0 && len(rest) > 0 {
		data = rest
	}
	return excerpt{Name: path.Base(name), Text: string(data), Size: info.Size(), Trimmed: start > 0}, err == nil
}
