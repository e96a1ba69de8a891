package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
	"github.com/kubequilt/kubequilt/tools/internal/sys/fault"
	"github.com/kubequilt/kubequilt/tools/internal/sys/progress"
)

const goMod = "module k8s.io/kubernetes\n"

type member struct {
	kind       byte
	name, text string // a link's text is its target
}

func file(name, text string) member   { return member{tar.TypeReg, name, text} }
func link(name, target string) member { return member{tar.TypeSymlink, name, target} }

func under(dir string, members []member) []member {
	moved := slices.Clone(members)
	for i := range moved {
		moved[i].name = dir + moved[i].name
	}
	return moved
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tarOf(t *testing.T, prefix string, members ...member) []byte {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, m := range members {
		h := &tar.Header{Typeflag: m.kind, Name: prefix + m.name, Mode: 0o644, Linkname: m.text}
		if m.kind != tar.TypeReg {
			must(t, w.WriteHeader(h))
			continue
		}
		h.Size, h.Linkname = int64(len(m.text)), ""
		must(t, w.WriteHeader(h))
		_, err := io.WriteString(w, m.text)
		must(t, err)
	}
	must(t, w.Close())
	return packed.Bytes()
}

func compressed[W io.WriteCloser](t *testing.T, data []byte, open func(io.Writer) (W, error)) []byte {
	var packed bytes.Buffer
	w, err := open(&packed)
	must(t, err)
	_, err = w.Write(data)
	must(t, err)
	must(t, w.Close())
	return packed.Bytes()
}

func gzipped(t *testing.T, data []byte) []byte {
	return compressed(t, data, func(w io.Writer) (*gzip.Writer, error) { return gzip.NewWriterLevel(w, gzip.BestSpeed) })
}

func storeIn(dir string) *Store {
	return &Store{Cache: cache.Cache{Dir: filepath.Join(dir, "cache")}, Log: progress.New(io.Discard)}
}

func openTarball(t *testing.T, dir string, data []byte) (*Local, error) {
	name := filepath.Join(dir, "source")
	must(t, os.WriteFile(name, data, 0o644))
	return storeIn(dir).Local(t.Context(), name, nil)
}

func TestEveryPackingHasOneDigest(t *testing.T) {
	tree := []member{
		link("vendor/k8s.io/api", "../../staging/src/k8s.io/api"), link("dangling", "nowhere"),
		file("go.mod", goMod), file("staging/src/k8s.io/api/a.go", "package api\n"), file("copy.mod", goMod), file("vendor/modules.txt", ""),
	}
	plain := tarOf(t, "kubernetes/", tree...)
	dir := t.TempDir()
	want, err := openTarball(t, dir, plain)
	must(t, err)
	if data, err := want.ReadFile("vendor/k8s.io/api/a.go"); string(data) != "package api\n" || !want.Vendor {
		t.Fatalf("through the link: %q, %v; vendor %v", data, err, want.Vendor)
	}
	for name, data := range map[string][]byte{
		"gzip":      gzipped(t, plain),
		"xz":        compressed(t, plain, xz.NewWriter),
		"zstd":      compressed(t, plain, func(w io.Writer) (*zstd.Encoder, error) { return zstd.NewWriter(w) }),
		"sibling":   tarOf(t, "", append(under("kubernetes/", tree), file("packaging/notes", ""))...),
		"no top":    tarOf(t, "", tree...),
		"dot":       tarOf(t, "./", tree...),
		"deep":      tarOf(t, "src/k8s.io/kubernetes/", tree...),
		"nested":    gzipped(t, tarOf(t, "kubernetes/", file("server/bin/kubelet", "ELF"), file(nestedSource, string(gzipped(t, tarOf(t, "./", tree...)))))),
		"hard link": tarOf(t, "", append(slices.Clone(tree), member{tar.TypeLink, "copy.mod", "go.mod"})...),
		"with .git": tarOf(t, "", append(slices.Clone(tree), file(".git/HEAD", "x"), file("_output/kubelet", "x"))...),
	} {
		if got, err := openTarball(t, dir, data); err != nil || got.Digest != want.Digest || got.Archive == want.Archive {
			t.Errorf("%s: got %+v, %v; want the content %s", name, got, err, want.Digest)
		}
	}
	digest := func() string {
		l, err := storeIn(want.dir).Local(t.Context(), want.dir, nil)
		must(t, err)
		return l.Digest
	}
	must(t, os.MkdirAll(filepath.Join(want.dir, "cache"), 0o755))
	must(t, os.WriteFile(filepath.Join(want.dir, "cache", "entry"), nil, 0o644))
	seen := []string{digest()}
	if seen[0] != want.Digest {
		t.Errorf("as a directory with the cache in it: %s, want %s", seen[0], want.Digest)
	}
	copied := filepath.Join(want.dir, "copy.mod")
	for _, change := range []func() error{
		func() error { return os.Chmod(copied, 0o755) },
		func() error { return os.WriteFile(copied, nil, 0) },
		func() error { return os.Rename(copied, copied+"2") },
	} {
		must(t, change())
		if slices.Contains(seen, digest()) {
			t.Errorf("change %d keeps the digest", len(seen))
		}
		seen = append(seen, digest())
	}
}

func TestBzip2(t *testing.T) {
	data, err := base64.StdEncoding.DecodeString("QlpoOTFBWSZTWWWMd20AAHPbgMqwQAHvwAAQdq+eAAQIIAB1DUT0g0AB6hkDZQSVA0aaAAANB9k5sSEDZEIRXXMVOaxAiAIHzvi1jeSMSWbADaQ2zvN07e5hJLR945IRy6eSnJFCwCPiWqKbGMD8XckU4UJBljHdtA==") // a tar of goMod; Go cannot write bzip2
	must(t, err)
	_, err = openTarball(t, t.TempDir(), data)
	must(t, err)
}

func TestBadTarballs(t *testing.T) {
	dir := t.TempDir()
	victim := filepath.Join(dir, "victim")
	must(t, os.WriteFile(victim, []byte("safe"), 0o644))
	with := func(members ...member) []byte {
		return tarOf(t, "", append([]member{file("go.mod", goMod)}, members...)...)
	}
	whole := gzipped(t, with())
	damaged := slices.Clone(whole)
	damaged[len(damaged)-6] ^= 1
	var huge bytes.Buffer
	must(t, tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "go.mod", Size: MaxUnpackedSize + 1}))
	for name, test := range map[string]struct {
		data []byte
		want string
	}{
		"dots":            {with(file("../../../../victim", "x")), "leads outside"},
		"absolute":        {with(file(victim, "x")), "leads outside"},
		"through a link":  {with(link("a", dir), file("a/victim", "x")), "is a link"},
		"link out":        {with(link("a", "../../../../victim")), "leads outside"},
		"absolute link":   {with(link("a", victim)), "leads outside"},
		"links together":  {with(link("a", "."), link("b", "a/..")), "leads outside"},
		"above the top":   {tarOf(t, "top/", file("go.mod", goMod), link("a", "../b")), "leads outside"},
		"link on a dir":   {with(file("a/b", ""), link("a", ".")), "is a directory"},
		"hard link out":   {with(member{tar.TypeLink, "a", "../../../../victim"}, file("a", "x")), "leads outside"},
		"hard link alone": {with(member{tar.TypeLink, "a", "b"}), "not an earlier file"},
		"device":          {with(member{tar.TypeChar, "a", ""}), "is a device"},
		"pipe":            {with(member{tar.TypeFifo, "a", ""}), "is a device"},
		"nested escape":   {tarOf(t, "", file(nestedSource, string(with(file("../a", ""))))), "leads outside"},
		"deep":            {with(file(strings.Repeat("a/", maxDepth)+"b", "")), "deeper than the limit"},
		"huge":            {huge.Bytes(), "limit of 2048 MiB"},
		"cut short":       {whole[:len(whole)-4], "cut short"},
		"damaged":         {damaged, "checksum"},
		"web page":        {[]byte("<html>Not found</html>"), "not a tar archive"},
		"zip":             {[]byte("PK\x03\x04"), "it is a zip"},
		"empty":           {nil, "no go.mod"},
		"other module":    {tarOf(t, "", file("go.mod", "module example.com/other\n")), `"example.com/other"`},
	} {
		if _, err := openTarball(t, dir, test.data); fault.ExitCode(err) != fault.ExitBadInput || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want bad input with %q", name, err, test.want)
		}
	}
	if data, _ := os.ReadFile(victim); string(data) != "safe" {
		t.Errorf("the file outside now has %q", data)
	}
	if entries, _ := os.ReadDir(filepath.Join(dir, "cache", "sources")); slices.ContainsFunc(entries, fs.DirEntry.IsDir) {
		t.Errorf("the cache keeps %v", entries)
	}
}

func TestLimits(t *testing.T) {
	name := filepath.Join(t.TempDir(), "source")
	half := strings.Repeat("x", 600<<10)
	for want, data := range map[string][]byte{
		"limit of 1 MiB":          tarOf(t, "", file("a", half), file("b", half)),
		"\"b\": it unpacks":       tarOf(t, "", file("a", half), member{tar.TypeLink, "b", "a"}),
		"unpacks to more":         append(tarOf(t, ""), make([]byte, 2<<20)...),
		"limit of 3 entries":      tarOf(t, "", file("a", ""), file("b", ""), file("c", ""), file("d", "")),
		"d/e\": it has more than": tarOf(t, "", file("a/b/c/d/e", "")),
	} {
		must(t, os.WriteFile(name, gzipped(t, data), 0o644))
		if _, err := unpack(t.Context(), name, filepath.Join(t.TempDir(), "out"), limits{1 << 20, 3}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	must(t, os.Truncate(name, MaxArchiveSize+1))
	if _, err := storeIn(t.TempDir()).Local(t.Context(), name, nil); err == nil || !strings.Contains(err.Error(), "limit of 1024 MiB") {
		t.Errorf("a large file: %v", err)
	}
}

func TestVersions(t *testing.T) {
	log := func(text string) member { return file("CHANGELOG/CHANGELOG-1.30.md", text) }
	script := func(refs string) member {
		return file("hack/lib/version.sh", "  # like 'HEAD -> release-1.8, tag: v1.8.3'\n  if [[ '"+refs+`' =~ tag:\ (v[^ ,]+) ]]; then`+"\n")
	}
	versions := []string{"v1.29.9", "v1.30.0", "v1.30.1", "v1.30.2", "v1.30.3", "v1.31.0"}
	all := strings.Join(versions, " ")
	for name, test := range map[string]struct {
		top, tags string
		atHead    bool
		members   []member
		want      string
	}{
		"nothing":           {want: all},
		"not exported":      {members: []member{script("$Format:%D$")}, want: all},
		"exported":          {top: "kubernetes-1.30.0/", members: []member{script("tag: v1.30.3-rc.0, tag: v1.30.2")}, want: "v1.30.2"},
		"fork's tag":        {members: []member{script("HEAD -> main, tag: v1.30.1+build4")}, want: "v1.30.1"},
		"top":               {top: "kubernetes-1.30.2+dfsg/", members: []member{log("# v1.30.1\n")}, want: "v1.30.2"},
		"top lies":          {top: "kubernetes-1.31.0/", members: []member{log("# v1.30.1\n")}},
		"changelog":         {members: []member{log("- [v1.30.1](#v1301)\r\n# v1.30.1\r\n# v1.30.0\r\n"), file("CHANGELOG/CHANGELOG-1.9.md", "# v1.9.11\n")}, want: "v1.30.1 v1.30.2"},
		"before the first":  {members: []member{log("# v1.30.0-rc.2\n")}, want: "v1.30.0"},
		"empty changelog":   {members: []member{log("")}, want: "v1.30.0 v1.30.1 v1.30.2 v1.30.3"},
		"go.mod":            {members: []member{file("go.mod", goMod+"replace k8s.io/api => k8s.io/api v0.30.3\n")}, want: "v1.30.3"},
		"tag":               {tags: "v1.30.3", atHead: true, members: []member{log("# v1.30.1\n")}, want: "v1.30.3"},
		"after the release": {tags: "v1.30.2-beta.0", members: []member{log("# v1.30.1\n")}, want: "v1.30.1"},
		"merged, no tag":    {tags: "v1.30.0", members: []member{log("# v1.30.2\n")}, want: "v1.30.2 v1.30.3"},
	} {
		l, err := openTarball(t, t.TempDir(), tarOf(t, test.top, append([]member{file("go.mod", goMod)}, test.members...)...))
		must(t, err)
		if test.tags != "" {
			l.Kind = Checkout
			l.claims = l.readClaims(t.Context(), func(context.Context, string, ...string) ([]string, bool) { return []string{test.tags}, test.atHead })
		}
		fitting := slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return l.CheckVersion(v) != nil })
		if got := strings.Join(fitting, " "); got != test.want {
			t.Errorf("%s: fits %q, want %q", name, got, test.want)
		}
	}
}
