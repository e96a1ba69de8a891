# The branch that `make verify` proves.
BRANCH ?= 1.37
# More flags for kubequilt verify, such as --each.
FLAGS ?=
# The sections that `make bench` measures; all by default.
BENCH ?=
# What `make dist` calls the release, the machine that it is for, and the time of its files.
VERSION ?= $(shell git describe --tags --match 'v[0-9]*' --always --dirty 2>/dev/null || echo devel)
GOARCH ?= $(shell go env GOARCH)
SOURCE_DATE_EPOCH ?= $(shell git log -1 --format=%ct 2>/dev/null || echo 0)
# Where `make install` writes: $(DESTDIR)$(PREFIX).
PREFIX ?= /usr/local

KUBEQUILT := bin/kubequilt
# Only the node needs root.
SUDO := $(if $(filter 0,$(shell id -u)),,--sudo)
# The settings of the node suite's build, so that everything shares Go's cache.
GOENV := CGO_ENABLED=0 GOFLAGS="$(GOFLAGS) -trimpath"

.PHONY: build verify verify-all test lint bench stage dist install clean

build:
	$(GOENV) go build -o $(KUBEQUILT) ./tools/kubequilt

verify: build
	$(KUBEQUILT) doctor $(BRANCH) --install $(SUDO)
	$(KUBEQUILT) verify $(BRANCH) --strict $(SUDO) $(FLAGS)

verify-all:
	$(MAKE) verify BRANCH=all

test:
	ci/need quilt dpkg-source rpmbuild
	$(GOENV) go test ./...

lint:
	ci/need golangci-lint
	$(GOENV) go build ./...
	$(GOENV) go vet ./...
	$(GOENV) PATH="$(CURDIR)/bin:$$PATH" golangci-lint run ./...

bench: build
	ci/need quilt
	$(GOENV) go build -o bin/bench ./tools/bench
	bin/bench $(KUBEQUILT) $(BENCH)

# The files of an installation, laid out as under PREFIX. Nothing of the checkout's path or state gets in.
RELEASE = kubequilt-$(VERSION)-linux-$(GOARCH)
STAGE := dist/.stage
RELEASE_BUILD = CGO_ENABLED=0 GOFLAGS= GOWORK=off go build -trimpath -buildvcs=false \
	-ldflags '-s -w -X github.com/kubequilt/kubequilt/tools/internal/cli.releaseVersion=$(VERSION)'
stage: export RELEASE_VERSION = $(VERSION)

stage:
	@case "$$RELEASE_VERSION" in ''|*[!A-Za-z0-9.+_~-]*) \
		echo "VERSION=$$RELEASE_VERSION: want letters, digits and .+_~-, such as v1.2.0" >&2; exit 2;; esac
	rm -rf $(STAGE)
	mkdir -p $(addprefix $(STAGE)/share/,bash-completion/completions zsh/site-functions fish/vendor_completions.d doc/kubequilt)
	GOOS=linux GOARCH=$(GOARCH) $(RELEASE_BUILD) -o $(STAGE)/bin/kubequilt ./tools/kubequilt
# The pages and completions come from a binary that runs here, whatever GOARCH is. Go does not link an equal one again.
	cp $(STAGE)/bin/kubequilt dist/.kubequilt
	GOOS= GOARCH= $(RELEASE_BUILD) -o dist/.kubequilt ./tools/kubequilt
	SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH) dist/.kubequilt man --out $(STAGE)/share/man/man1
	dist/.kubequilt completion bash >$(STAGE)/share/bash-completion/completions/kubequilt
	dist/.kubequilt completion zsh >$(STAGE)/share/zsh/site-functions/_kubequilt
	dist/.kubequilt completion fish >$(STAGE)/share/fish/vendor_completions.d/kubequilt.fish
	cp -R LICENSE NOTICE README.md docs $(STAGE)/share/doc/kubequilt
	chmod -R u=rwX,go=rX,a-s $(STAGE)

dist: stage
	tar -C $(STAGE) -cf dist/.tar --format=gnu --sort=name --owner=0 --group=0 --numeric-owner \
		--mtime=@$(SOURCE_DATE_EPOCH) --transform='s,^\.,$(RELEASE),' .
	gzip -nf dist/.tar
	mv dist/.tar.gz dist/$(RELEASE).tar.gz
	cd dist && sha256sum $(RELEASE).tar.gz >$(RELEASE).tar.gz.sha256

# File by file, so that the directories that exist keep their owners and modes.
install: stage
	install -D -m 755 $(STAGE)/bin/kubequilt "$(DESTDIR)$(PREFIX)/bin/kubequilt"
	find $(STAGE)/share -type f -printf '%P\0' | xargs -0 -I{} install -D -m 644 $(STAGE)/share/{} "$(DESTDIR)$(PREFIX)/share/{}"

clean:
	rm -rf bin dist _output
