package packaging

import (
	"encoding/json"
	"errors"
	"path"
	"time"

	oci "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
)

func (bin *Binary) imageName() string { return "localhost/" + bin.name() + ":" + bin.tag() }

// image is an archive of an OCI layout with one image, which has no base.
func (bin *Binary) image() ([]byte, error) {
	root, err := tarOf(".", bin.contents(OCI), bin.date)
	if err != nil {
		return nil, err
	}
	packed, err := gzipped(root)
	if err != nil {
		return nil, err
	}
	program := bin.pathOf(bin.Component)
	var env []string
	if !isHostProgram(bin.Component) {
		env = []string{"PATH=" + path.Dir(program)} // kubeadm's manifests name the command with no directory
	}
	var l layout
	layer := l.blob(types.OCILayer, packed)
	config := l.blob(types.OCIConfigJSON, l.encode(oci.ConfigFile{
		OS: "linux", Architecture: bin.Arch, Created: oci.Time{Time: bin.date},
		RootFS: oci.RootFS{Type: "layers", DiffIDs: []oci.Hash{hashOf(root)}},
		Config: oci.Config{Entrypoint: []string{program}, Env: env, Labels: map[string]string{
			"org.opencontainers.image.title":       bin.name(),
			"org.opencontainers.image.version":     bin.Version,
			"org.opencontainers.image.created":     bin.date.Format(time.RFC3339),
			"org.opencontainers.image.authors":     bin.Maintainer,
			"org.opencontainers.image.licenses":    license,
			"org.opencontainers.image.description": bin.summary(), // containerd limits a label to 4 KiB
		}},
	}))
	manifest := l.blob(types.OCIManifestSchema1, l.encode(oci.Manifest{
		SchemaVersion: 2, MediaType: types.OCIManifestSchema1, Config: config, Layers: []oci.Descriptor{layer},
		Annotations: map[string]string{"org.opencontainers.image.description": bin.description()},
	}))
	manifest.Platform = &oci.Platform{OS: "linux", Architecture: bin.Arch}
	manifest.Annotations = map[string]string{"io.containerd.image.name": bin.imageName(), "org.opencontainers.image.ref.name": bin.tag()}
	l.add("index.json", l.encode(oci.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: []oci.Descriptor{manifest}}))
	l.add("oci-layout", []byte(`{"imageLayoutVersion":"1.0.0"}`))
	// `docker load` looks for this one.
	l.add("manifest.json", l.encode(tarball.Manifest{{Config: blobPath(config), RepoTags: []string{bin.imageName()}, Layers: []string{blobPath(layer)}}}))
	if l.err != nil {
		return nil, l.err
	}
	return tarOf(".", l.files, bin.date)
}

// layout collects the files of an OCI layout, and the errors in encoding them.
type layout struct {
	files []file
	err   error
}

func (l *layout) add(name string, data []byte) {
	l.files = append(l.files, file{path: name, mode: 0o644, data: data})
}

func (l *layout) blob(kind types.MediaType, data []byte) oci.Descriptor {
	d := oci.Descriptor{MediaType: kind, Size: int64(len(data)), Digest: hashOf(data)}
	l.add(blobPath(d), data)
	return d
}

func (l *layout) encode(value any) []byte {
	data, err := json.Marshal(value)
	l.err = errors.Join(l.err, err)
	return data
}

func hashOf(data []byte) oci.Hash { return oci.Hash{Algorithm: "sha256", Hex: cache.Digest(data)} }

func blobPath(d oci.Descriptor) string { return "blobs/sha256/" + d.Digest.Hex }
