package packaging

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/kubequilt/kubequilt/tools/internal/repo/series"
	"github.com/kubequilt/kubequilt/tools/internal/source"
	"github.com/kubequilt/kubequilt/tools/internal/sys/cache"
)

// statement is an in-toto statement, with SLSA provenance as its predicate.
type statement struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     struct {
		BuildDefinition definition `json:"buildDefinition"`
		RunDetails      struct {
			Builder struct {
				ID string `json:"id"`
			} `json:"builder"`
			Byproducts []resource `json:"byproducts"`
		} `json:"runDetails"`
	} `json:"predicate"`
}

type definition struct {
	BuildType    string     `json:"buildType"`
	External     request    `json:"externalParameters"`
	Internal     toolchain  `json:"internalParameters"`
	Dependencies []resource `json:"resolvedDependencies"`
}

type request struct {
	Branch     string           `json:"branch"`
	Component  series.Component `json:"component"`
	Base       string           `json:"base"`
	Revision   int              `json:"revision"`
	Format     Format           `json:"format"`
	Arch       string           `json:"arch"`
	Maintainer string           `json:"maintainer"`
	Epoch      int64            `json:"sourceDateEpoch"`
}

type toolchain struct {
	Go         string            `json:"go"`
	UpstreamGo string            `json:"upstreamGo,omitempty"`
	Flags      map[string]string `json:"flags"`
	Deviations []string          `json:"deviations,omitempty"`
}

type resource struct {
	Name        string            `json:"name"`
	URI         string            `json:"uri,omitempty"`
	Digest      map[string]string `json:"digest"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

func sha256Resource(name, sum string) resource {
	return resource{Name: name, Digest: map[string]string{"sha256": sum}}
}

// provenance says how the package that has this name and digest was made.
func (bin *Binary) provenance(format Format, name, sum string) statement {
	r := bin.release
	flags := map[string]string{"-ldflags": bin.linkerFlags} // with -trimpath Go does not record them
	for _, setting := range bin.info.Settings {
		flags[setting.Key] = setting.Value
	}
	s := statement{Type: "https://in-toto.io/Statement/v1", PredicateType: "https://slsa.dev/provenance/v1", Subject: []resource{sha256Resource(name, sum)}}
	s.Predicate.BuildDefinition = definition{
		BuildType:    homepage + "/blob/main/docs/packages.md#provenance",
		External:     request{r.Name, bin.Component, r.Base, r.Revision, format, bin.Arch, bin.Maintainer, bin.date.Unix()},
		Internal:     toolchain{bin.info.GoVersion, bin.upstreamGo, flags, bin.Deviations},
		Dependencies: bin.inputs(),
	}
	s.Predicate.RunDetails.Builder.ID = homepage
	s.Predicate.RunDetails.Byproducts = []resource{sha256Resource(bin.pathOf(bin.Component)[1:], bin.digest)}
	return s
}

// inputs are the source, the patches in their order, and the lock.
func (bin *Binary) inputs() []resource {
	r := bin.release
	list := []resource{bin.source()}
	for _, e := range r.Entries {
		// As the tool writes it, so that line endings and mail headers change nothing.
		list = append(list, sha256Resource(e.File(), cache.Digest(e.Patch.Format())))
	}
	if r.Source.Vendored {
		return list
	}
	dir := "series/" + r.Name
	return append(list, sha256Resource(dir+"/kubelet.mod", cache.Digest(r.Lock.Mod)), sha256Resource(dir+"/kubelet.sum", cache.Digest(r.Lock.Sum)))
}

func (bin *Binary) source() resource {
	r := bin.release
	if origin := r.Source.Origin(); origin != nil {
		return resource{Name: "source", Digest: map[string]string{"kubequiltTree": origin.Digest}}
	}
	sum, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(r.Hash, "h1:")) // it has matched the base
	return resource{
		Name: source.Module, URI: moduleURL(source.Module, r.Base),
		Digest: map[string]string{"dirHash": hex.EncodeToString(sum)}, Annotations: map[string]string{"goSum": r.Hash},
	}
}
