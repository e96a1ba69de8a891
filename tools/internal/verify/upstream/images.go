package upstream

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/kubequilt/kubequilt/tools/internal/sys/proc"
)

const (
	imageManifest   = "test/utils/image/manifest.go"
	pluginManifests = "test/e2e/testing-manifests/sample-device-plugin/*.yaml"
)

// imageNames are those under which a base's specs look for their images.
type imageNames struct {
	pause, busybox string
	plugins        []string
}

var pluginImage = regexp.MustCompile(`image: (\S+/sample-device-plugin:\S+)`)

func findImageNames(source fs.FS) (names imageNames, err error) {
	manifest, err := fs.ReadFile(source, imageManifest)
	if err != nil {
		return names, err
	}
	find := func(id string) string {
		config := regexp.MustCompile(`configs\[` + id + `\] = Config\{list\.(\w+), "(.+)", "(.+)"\}`).FindSubmatch(manifest)
		if config != nil {
			if registry := regexp.MustCompile(`\s` + string(config[1]) + `:\s+"(.+)"`).FindSubmatch(manifest); registry != nil {
				return fmt.Sprintf("%s/%s:%s", registry[1], config[2], config[3])
			}
		}
		err = fmt.Errorf("%s does not name the image %s in the form that kubequilt reads", imageManifest, id)
		return ""
	}
	names.pause, names.busybox = find("Pause"), find("BusyBox")
	files, _ := fs.Glob(source, pluginManifests) // the pattern is well formed
	for _, file := range files {
		text, readErr := fs.ReadFile(source, file)
		if match := pluginImage.FindSubmatch(text); match != nil {
			names.plugins = append(names.plugins, string(match[1]))
		}
		err = errors.Join(err, readErr)
	}
	return names, err
}

// writeImages writes one archive with all the images. They share a layer, which has BusyBox and the sample plugin.
func writeImages(ctx context.Context, path string, names imageNames, busybox, plugin string) error {
	layer, err := programLayer(ctx, busybox, plugin)
	if err != nil {
		return err
	}
	configs := map[string]v1.Config{
		names.busybox: {Cmd: []string{"sh"}},
		names.pause:   {Entrypoint: []string{"/bin/sh", "-c", "trap 'exit 0' TERM INT; sleep 2147483647 & wait"}},
	}
	for _, tag := range names.plugins {
		configs[tag] = v1.Config{Entrypoint: []string{"/sampledeviceplugin", "-alsologtostderr"}}
	}
	images := map[name.Tag]v1.Image{}
	for text, config := range configs {
		config.Env = []string{"PATH=/bin"}
		tag, err := name.NewTag(text)
		if err != nil {
			return err
		}
		image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: "amd64", RootFS: v1.RootFS{Type: "layers"}, Config: config})
		if err != nil {
			return err
		}
		if images[tag], err = mutate.AppendLayers(image, layer); err != nil {
			return err
		}
	}
	return tarball.MultiWriteToFile(path, images)
}

func programLayer(ctx context.Context, busybox, plugin string) (v1.Layer, error) {
	applets, err := proc.Cmd{Args: []string{busybox, "--list"}}.Run(ctx)
	if err != nil {
		return nil, err
	}
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	errs := []error{
		archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: "bin", Mode: 0o755}),
		archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: "tmp", Mode: 0o1777}),
	}
	for _, program := range [][2]string{{"bin/busybox", busybox}, {"sampledeviceplugin", plugin}} {
		data, readErr := os.ReadFile(program[1])
		headerErr := archive.WriteHeader(&tar.Header{Name: program[0], Mode: 0o755, Size: int64(len(data))})
		_, err := archive.Write(data)
		errs = append(errs, readErr, headerErr, err)
	}
	for applet := range strings.FieldsSeq(string(applets)) {
		if applet != "busybox" {
			errs = append(errs, archive.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: "bin/" + applet, Linkname: "busybox"}))
		}
	}
	if err := errors.Join(append(errs, archive.Close())...); err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(files.Bytes())), nil
	}, tarball.WithCompressionLevel(gzip.NoCompression))
}
