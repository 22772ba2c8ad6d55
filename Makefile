# The front door: each target installs what it lacks. CMake and Ninja do the building.

BUILD ?= build
INSTALL := scripts/install-packages
DEMO := $(BUILD)/demo
SANITIZED := BUILD=build-sanitize CMAKE_FLAGS="$(CMAKE_FLAGS) -DINGOT_SANITIZE=ON"
LINT_ENV := .cache/lint

.NOTPARALLEL:
.PHONY: all configure demo wheel test sanitize fuzz lint bench clean

all: configure
	cmake --build $(BUILD) --target ingot ingot-opt

configure:
	@$(INSTALL) build
	@test -f $(BUILD)/build.ninja || cmake -B $(BUILD) -G Ninja $(CMAKE_FLAGS)

demo: all
	@$(INSTALL) demo
	$(BUILD)/bin/ingot compile examples/digits/digits.pbtxt --fetch probabilities --name digits -o $(DEMO)
	$(CC) examples/digits/classify.c -I$(DEMO) $(DEMO)/libdigits.a -lm -lpthread -o $(DEMO)/classify
	$(DEMO)/classify examples/digits/samples.txt

wheel: configure
	/usr/bin/python3 python/backend.py $(BUILD) dist

test: configure
	@$(INSTALL) demo test
	cmake --build $(BUILD)
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error

sanitize:
	@$(INSTALL) build test
	$(MAKE) test $(SANITIZED)

fuzz:
	@$(INSTALL) build test
	$(MAKE) configure $(SANITIZED)
	test/fuzz/run build-sanitize $(ARGS)

# clang-tidy needs the headers that the build and the tests generate: run `make test` first.
lint:
	@$(INSTALL) lint
	@scripts/python-env $(LINT_ENV) scripts/lint-requirements.txt
	$(LINT_ENV)/bin/python scripts/lint.py --build $(BUILD) $(ARGS)

bench: all
	@$(INSTALL) bench
	bench/run --ingot $(BUILD)/bin/ingot $(ARGS)

clean:
	rm -rf $(BUILD)
