# SPDX-License-Identifier: MIT
PREFIX ?= /usr/local
# OpenCL's loader looks only in /etc, which a private prefix must leave alone.
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX:/=)),,$(PREFIX))/etc
# Where Debian's kernel is unpacked. Checkouts can share one.
TYCHO_CACHE ?= build/cache
# V=1 shows all that each step prints.
export TYCHO_CACHE V

VM := build/share/tycho/vm
AGENT := build/obj/tools/vm/tycho-agent
MODULE := build/module/tycho.ko
GUEST := "$(TYCHO_CACHE)/guest"
SETUP := tools/scripts/setup
NEED := $(SETUP)/packages.sh
STEP := $(SETUP)/step.sh

.PHONY: all base demo check check-deep deb lint format docs bench install clean help programs qemu
.DELETE_ON_ERROR:
# A built-in rule would make the initramfs from the script beside it.
.SUFFIXES:
.NOTPARALLEL:

all: packages-graphics base $(VM)/vkcube ## build everything into build/

# Meson leaves out Vulkan and VNC while their packages are missing.
base: $(VM)/modules/tycho.ko $(VM)/busybox

demo: base ## boot, run a job and measure context-switch latency
	@build/bin/tycho vm -- sh -c 'build/share/tycho/examples/saxpy && \
		tycho latency --pairs -l 100 --svg=build/latency.svg'
	@echo 'The picture is build/latency.svg'

check: packages-check qemu ## run the tests, or those that match TESTS='NAME...'
	@tests/run.sh $(TESTS)

check-deep: packages-check packages-deep qemu ## run the long checks, or PARTS='NAME...'
	@tests/deep/run.sh $(PARTS)

lint: packages-lint all ## check the source, or FILES='PATH...'
	@$(SETUP)/fetch.sh "$(TYCHO_CACHE)" scripts
	@tools/scripts/lint/lint.sh $(FILES)

format: ## format the C source, or FILES='PATH...'
	@$(NEED) lint
	@tools/scripts/lint/lint.sh --format $(FILES)

docs: programs ## build the manual into build/docs
	@$(NEED) docs
	@$(SETUP)/fetch.sh "$(TYCHO_CACHE)" scripts
	@/usr/bin/python3 -B -m sphinx -q -E -W --keep-going -d build/doctrees Documentation build/docs
	@echo "The manual is build/docs/index.html"

bench: packages-bench all ## run the benchmarks, or those in BENCH='NAME...'
	@tests/bench/run.sh $(BENCH)

install: all ## install under DESTDIR and PREFIX
	@$(SETUP)/install.sh "$(DESTDIR)$(PREFIX)"
	@$(SETUP)/register.sh "$(DESTDIR)$(SYSCONFDIR)" "$(PREFIX)/lib"

deb: packages-deb all ## build Debian packages into build/deb
	@$(SETUP)/deb.sh build/deb

clean: ## remove build/
	rm -rf build

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 12

packages-%:
	@$(NEED) $*

# Meson looks again for optional libraries once packages have changed.
programs: packages-build
	@test -f build/obj/build.ninja || { rm -rf build/obj && \
		$(STEP) Configuring meson setup build/obj; }
	@test ! /var/lib/dpkg/status -nt build/obj/build.ninja || \
		$(STEP) Configuring meson setup --reconfigure build/obj
	@ninja -C build/obj -n | grep -q 'no work' || $(STEP) Compiling ninja -C build/obj
	@meson install -C build/obj --destdir .. --no-rebuild --only-changed --quiet

# For guests with two processors; ahead of the tests, whose time is limited.
qemu: all
	@$(VM)/prepare.sh qemu smp >/dev/null

$(AGENT): programs
	@:

$(VM)/vmlinux: programs
	@$(SETUP)/fetch.sh "$(TYCHO_CACHE)" guest
	@test $@ -nt $(GUEST)/vmlinux || { install -Dm644 $(GUEST)/vmlinux $@.new && mv $@.new $@; }

$(VM)/busybox: $(VM)/vmlinux
	@install $(GUEST)/busybox $@

# Nothing else needs it, so a mirror without sources does not stop the build.
$(VM)/vkcube: | base
	-@$(STEP) 'Building vkcube' $(SETUP)/vkcube.sh "$(TYCHO_CACHE)" && install "$(TYCHO_CACHE)/vkcube/vkcube" $@

$(MODULE): Kbuild $(shell find kernel uapi firmware/interface ! -name '*[!a-zA-Z0-9_.-]*') \
		$(VM)/vmlinux $(SETUP)/module.sh
	@$(STEP) 'Building the driver' $(SETUP)/module.sh $(GUEST) $(@D)
	@touch $@

# The initramfs keeps its date unless it changes, so the module stands for both.
$(VM)/modules/tycho.ko: $(AGENT) $(VM)/vmlinux $(MODULE) $(SETUP)/initramfs.sh $(VM)/initramfs
	@$(STEP) 'Packing the guest' $(SETUP)/initramfs.sh $(GUEST) $(AGENT) $(MODULE) $(VM)/initramfs

$(VM)/initramfs:
