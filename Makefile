# The branch that `make verify` proves.
BRANCH ?= 1.37
# More flags for kubequilt verify, such as --each.
FLAGS ?=
# The sections that `make bench` measures; all by default.
BENCH ?=

KUBEQUILT := bin/kubequilt
# Only the node needs root.
SUDO := $(if $(filter 0,$(shell id -u)),,--sudo)
# The settings of the node suite's build, so that everything shares Go's cache.
GOENV := CGO_ENABLED=0 GOFLAGS="$(GOFLAGS) -trimpath"

.PHONY: build verify verify-all test lint bench clean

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

clean:
	rm -rf bin _output
