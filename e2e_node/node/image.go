package node

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"runtime"

	"github.com/google/go-containerregistry/pkg/name"
	image "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// Image is the node's only image, for containers and sandboxes alike.
const Image = "kubequilt.invalid/workload:1"

const imageFile = "/var/lib/workload.tar"

// writeImage writes an archive of an image that holds the program alone.
func writeImage(program, path string) error {
	binary, err := os.ReadFile(program)
	if err != nil {
		return err
	}
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	if err := archive.WriteHeader(&tar.Header{Name: "workload", Mode: 0o755, Size: int64(len(binary))}); err != nil {
		return err
	}
	_, err = archive.Write(binary)
	if err := errors.Join(err, archive.Close()); err != nil {
		return err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(files.Bytes())), nil
	}, tarball.WithCompressionLevel(gzip.NoCompression))
	if err != nil {
		return err
	}
	img, err := mutate.ConfigFile(empty.Image, &image.ConfigFile{
		OS: "linux", Architecture: runtime.GOARCH,
		RootFS: image.RootFS{Type: "layers"},
		Config: image.Config{Entrypoint: []string{"/workload"}},
	})
	if err != nil {
		return err
	}
	if img, err = mutate.AppendLayers(img, layer); err != nil {
		return err
	}
	tag, err := name.NewTag(Image)
	if err != nil {
		return err
	}
	return tarball.WriteToFile(path, tag, img)
}
