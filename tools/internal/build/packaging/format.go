package packaging

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/safefile"
)

// Format is a kind of package.
type Format string

// The formats.
const (
	Deb Format = "deb"
	RPM Format = "rpm"
	OCI Format = "oci"
	Tar Format = "tar"
)

var formats = []Format{Deb, RPM, OCI, Tar}

// ParseFormats reads the names of formats, or "all" for those that the component has. It gives each format once.
func ParseFormats(names []string, c series.Component) ([]Format, error) {
	const choices = "deb, rpm, oci, tar or all"
	if len(names) == 0 {
		return nil, fault.BadInput("--format is empty; choose %s", choices)
	}
	available := formats
	if !isHostProgram(c) {
		available = []Format{OCI, Tar}
	}
	for _, name := range names {
		if name != "all" && !slices.Contains(formats, Format(name)) {
			return nil, fault.BadInput("unknown format %q; choose %s", name, choices)
		}
		if name != "all" && !slices.Contains(available, Format(name)) {
			return nil, fault.BadInput("%s runs in a container, and has no %s; choose oci or tar", c, name)
		}
	}
	return slices.DeleteFunc(slices.Clone(available), func(f Format) bool {
		return !slices.Contains(names, "all") && !slices.Contains(names, string(f))
	}), nil
}

// Package is the paths of a package and of the files that come with it.
type Package struct {
	Format     Format `json:"format"`
	Path       string `json:"path"`
	SHA256     string `json:"sha256"`
	Checksums  string `json:"checksums"`
	SBOM       string `json:"sbom"`
	Provenance string `json:"provenance"`
	// Image is the name under which a runtime imports an OCI archive.
	Image string `json:"image,omitempty"`
}

// Package makes one package for dir. It returns the files, and writes none of them.
func (bin *Binary) Package(format Format, dir string) (Package, []safefile.Change, error) {
	name, data, err := bin.pack(format)
	if err != nil {
		return Package{}, nil, fmt.Errorf("branch %s: making the %s package: %w", bin.release.Name, format, err)
	}
	path := filepath.Join(dir, name)
	p := Package{
		Format: format, Path: path, SHA256: cache.Digest(data),
		Checksums: path + ".sha256", SBOM: path + ".cdx.json", Provenance: path + ".intoto.json",
	}
	if format == OCI {
		p.Image = bin.imageName()
	}
	sbom, err := bin.sbom(name, p.SHA256)
	if err != nil {
		return Package{}, nil, err
	}
	provenance, err := json.MarshalIndent(bin.provenance(format, name, p.SHA256), "", "  ")
	if err != nil {
		return Package{}, nil, err
	}
	files := []safefile.Change{{Path: path, Data: data}, {Path: p.SBOM, Data: sbom}, {Path: p.Provenance, Data: append(provenance, '\n')}}
	var sums bytes.Buffer
	for _, f := range files {
		fmt.Fprintf(&sums, "%s  %s\n", cache.Digest(f.Data), filepath.Base(f.Path))
	}
	return p, append(files, safefile.Change{Path: p.Checksums, Data: sums.Bytes()}), nil
}

func (bin *Binary) pack(format Format) (name string, data []byte, err error) {
	stem := fmt.Sprintf("%s-%s-linux-%s", bin.name(), bin.tag(), bin.Arch)
	switch format {
	case OCI:
		data, err = bin.image()
		return stem + ".oci.tar", data, err
	case Tar:
		data, err = bin.tarball(stem)
		return stem + ".tar.gz", data, err
	default:
		return bin.native(format)
	}
}
