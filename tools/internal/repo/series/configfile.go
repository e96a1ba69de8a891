package series

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/textfile"
)

// ConfigFile is a branch.yaml that is being changed. It keeps its comments and its order.
type ConfigFile struct {
	branch   string
	document yaml.Node
	err      error
}

// Path is the place in the repository of one of a branch's files, such as "branch.yaml".
func Path(branch, name string) string { return branchFile(branch, name) }

// NewConfigFile is the branch.yaml of a new branch.
func NewConfigFile(branch string, c Config) *ConfigFile {
	var root yaml.Node
	err := root.Encode(c)
	return &ConfigFile{branch: branch, document: yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{&root}}, err: err}
}

// ConfigFile reads the branch's branch.yaml for changing.
func (b *Branch) ConfigFile() (*ConfigFile, error) {
	data, err := b.repo.read(branchFile(b.Name, "branch.yaml"), MaxListSize)
	if err != nil {
		return nil, err
	}
	if _, err := parseConfig(b.Name, data); err != nil {
		return nil, fault.BadInput("%s: %w", branchFile(b.Name, "branch.yaml"), err)
	}
	f := &ConfigFile{branch: b.Name}
	return f, yaml.Unmarshal([]byte(textfile.Clean(data)), &f.document)
}

// Set changes or adds a setting of the top level.
func (f *ConfigFile) Set(key string, value any) { f.set(f.document.Content[0], key, value) }

// Omit says why the branch does not carry a fix.
func (f *ConfigFile) Omit(fix string, why Omission) {
	omitted := valueOf(f.document.Content[0], "omitted")
	if omitted == nil || len(omitted.Content) == 0 {
		f.Set("omitted", map[string]Omission{fix: why})
		return
	}
	f.set(omitted, fix, why)
}

// Carry removes a fix from the omitted list.
func (f *ConfigFile) Carry(fix string) {
	root := f.document.Content[0]
	if omitted := valueOf(root, "omitted"); omitted != nil {
		if remove(omitted, fix); len(omitted.Content) == 0 {
			remove(root, "omitted")
		}
	}
}

// Format writes the file, and refuses settings that could not be read back.
func (f *ConfigFile) Format() ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(f.err, encoder.Encode(&f.document), encoder.Close())
	if err == nil {
		_, err = parseConfig(f.branch, out.Bytes())
	}
	if err != nil {
		return nil, fault.BadInput("%s: %w", branchFile(f.branch, "branch.yaml"), err)
	}
	return out.Bytes(), nil
}

func (f *ConfigFile) set(mapping *yaml.Node, key string, value any) {
	var name, fresh yaml.Node
	f.err = cmp.Or(f.err, name.Encode(key), fresh.Encode(value))
	if old := valueOf(mapping, key); old != nil {
		fresh.HeadComment, fresh.LineComment, fresh.FootComment = old.HeadComment, old.LineComment, old.FootComment
		*old = fresh
		return
	}
	mapping.Content = append(mapping.Content, &name, &fresh)
}

func indexOf(mapping *yaml.Node, key string) int {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	if i := indexOf(mapping, key); i >= 0 {
		return mapping.Content[i+1]
	}
	return nil
}

func remove(mapping *yaml.Node, key string) {
	if i := indexOf(mapping, key); i >= 0 {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
}
