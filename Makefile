GO ?= go
export CGO_ENABLED ?= 0

.PHONY: build install demo examples test fuzz test-arm64 lint

build:
	$(GO) build -o bin/ ./cmd/...

install:
	$(GO) install ./cmd/...

# The README's example.
demo: export PATH := $(CURDIR)/bin:$(PATH)
demo: build
	normalize --auto --label Status --exclude Time,Amount,Price < integration/data/credit.csv | \
	  elm-embed | kmedoids -k 3 | elmpipe rules --max-rules 3 --to table

# Rewrites the output that the README and the tutorial show.
examples:
	$(GO) test ./integration/e2e -run TestExamples -update

test:
	$(GO) test ./...

# FUZZTIME is a time or a count, such as 1000x, for each target. FUZZMEMORY is in KiB, for each process.
FUZZTIME ?= 2m
FUZZMEMORY ?= 3000000

# Go would spend up to a minute on shrinking each new input, and so most of the run.
fuzz:
	@ulimit -d $(FUZZMEMORY) && for dir in $$($(GO) list -f '.{{slice .ImportPath (len .Module.Path)}}' ./...); do \
		for target in $$(grep -hos '^func Fuzz[[:alnum:]_]*' "$$dir"/*_test.go | cut -c6-); do \
			echo "$$target in $$dir"; \
			$(GO) test "$$dir" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x -parallel 1 || exit; \
		done; \
	done

KERNEL = ./stages/internal/numerics/kernel
WITH_EMULATOR = integration/with-env .ci/arm64.yml

test-arm64:
	GOARCH=arm64 $(WITH_EMULATOR) $(GO) test -exec qemu-execve-aarch64 $(KERNEL)
	$(WITH_EMULATOR) $(GO) test -tags qemu -run Arm64 ./integration/e2e

lint:
	$(GO) vet -tags release,qemu ./...
	GOARCH=arm64 $(GO) vet -tags release ./...
	golangci-lint run --build-tags release,qemu
	$(GO) vet -tags purego $(KERNEL)
	cd $(KERNEL)/generator && $(GO) vet ./... && golangci-lint run

# DATA=dir names the public data sets and ONLY=a,b some parts: see docs/reference/accuracy.md and docs/reference/speed.md.
MEASURE = integration/with-env integration/measure/environment.yml env PYTHONPATH="$(CURDIR)/integration:$(CURDIR)/integration/python" python -m
MEASURE_FLAGS = $(if $(DATA),--data "$(DATA)") $(if $(ONLY),--only "$(ONLY)")

.PHONY: reproduce evidence bench race-rules race-outliers
reproduce evidence bench race-rules race-outliers: export PATH := $(CURDIR)/bin:$(PATH)

# One thread a fit, since the fits run side by side.
reproduce: build
	OMP_NUM_THREADS=1 $(MEASURE) measure.reproduce $(MEASURE_FLAGS)

evidence: build
	OMP_NUM_THREADS=1 $(MEASURE) measure.evidence $(MEASURE_FLAGS)

bench: build
	$(MEASURE) measure.bench $(MEASURE_FLAGS) $(if $(SCALE),--scale $(SCALE))

race-rules: build
	$(MEASURE) measure.rules

race-outliers: build
	$(MEASURE) measure.outliers

FILES ?= integration/data/cancer.csv

.PHONY: bench-files drift-rates

bench-files: export PATH := $(CURDIR)/bin:$(PATH)
bench-files: build
	$(MEASURE) measure.many_files

drift-rates:
	$(GO) run ./integration/measure/drift $(FILES)

CALIBRATE = $(GO) run ./stages/internal/calibration/calibrate $(if $(DATA),-data "$(DATA)")

.PHONY: calibrate ablate

# The report is built after the training, so that it embeds the new weights.
calibrate:
	$(CALIBRATE) train
	$(CALIBRATE) report

ablate:
	$(CALIBRATE) $(if $(ONLY),-only "$(ONLY)") ablate

WITH_TOOLS = integration/with-env integration/environment.yml
CONNECT_TESTS = integration/tests/test_spark_connect.py
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
PLATFORMS ?= $(foreach os,linux darwin windows,$(os)/amd64 $(os)/arm64)
DIST ?= dist

.PHONY: test-integration bench-sql bench-predict lint-python dist

# PYTEST_ADDOPTS='-k "not spark"' leaves the slow part out.
test-integration: build
	$(WITH_TOOLS) pytest integration/tests --ignore $(CONNECT_TESTS)
	integration/with-env integration/connect.yml pytest $(CONNECT_TESTS) || test $$? = 5 # which means that none was selected

bench-sql: build
	$(WITH_TOOLS) python integration/tests/sql_speed.py

bench-predict: build
	$(WITH_TOOLS) env PYTHONPATH=integration/python python integration/tests/predict_speed.py

lint-python:
	$(WITH_TOOLS) ruff check .
	$(WITH_TOOLS) ruff format --check integration
	$(WITH_TOOLS) mypy --config-file integration/mypy.ini

dist:
	$(GO) run -tags release ./cmd/internal/release "$(DIST)" "$(VERSION)" $(PLATFORMS)
