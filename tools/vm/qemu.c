// SPDX-License-Identifier: MIT
/* QEMU's command line. Files go by descriptor, so no path needs quoting. */
#include "vm/qemu.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <inttypes.h>

#include "emulator/core/monitor.h"
#include "lib/builder.h"
#include "lib/clock.h"
#include "lib/lockstep_protocol.h"
#include "vm/channel.h"
#include "vm/clock/devices.h"

#define QEMU "qemu-system-x86_64"

/*
 * x86-64-v2. With AVX or ERMS, libraries choose code that TCG runs slowly. With 40
 * address bits the BIOS can put device memory's BAR into a range that AMD reserves,
 * where Linux will not place it again after a rescan.
 */
#define CPU \
	"qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+rdtscp,+rdrand,+arat,-svm,phys-bits=44"

#define CALIBRATION_US 5000
#define CALIBRATION_READINGS 8

static const char kernel_arguments[] =
	/* An oops ends the machine. */
	"console=ttyS0 oops=panic panic=-1 "
	/* The host's counter is steady, though a busy host makes it seem not. */
	"tsc=reliable no_timer_check nowatchdog "
	/* What only costs time here. */
	"mitigations=off cryptomgr.notests init_on_alloc=0 audit=0 "
	"lsm=capability noreplace-smp";

struct clock_reading {
	double ns;
	uint64_t ticks;
};

static _Noreturn void die(void)
{
	fprintf(stderr, "cannot run " QEMU ": %s\n", strerror(errno));
	_exit(EXIT_FAILURE);
}

static int inherit(int fd)
{
	if (fcntl(fd, F_SETFD, 0))
		die();
	return fd;
}

/* The least disturbed of several readings of both clocks. */
static struct clock_reading read_clocks(void)
{
	struct clock_reading best = { 0 };
	uint64_t shortest = UINT64_MAX;

	for (int i = 0; i < CALIBRATION_READINGS; i++) {
		uint64_t before = read_tsc(), taken;
		struct timespec now;

		clock_gettime(CLOCK_MONOTONIC_RAW, &now);
		taken = read_tsc() - before;
		if (taken < shortest) {
			shortest = taken;
			best.ns =
				(double)now.tv_sec * 1e9 + (double)now.tv_nsec;
			best.ticks = before + taken / 2;
		}
	}
	return best;
}

/*
 * Without -icount, TCG gives the guest the host's time-stamp counter. The guest's own
 * calibration, against emulated timers, fails when the host is busy.
 */
static double measure_tsc_khz(void)
{
	struct clock_reading first = read_clocks(), last;

	usleep(CALIBRATION_US);
	last = read_clocks();
	return (double)(last.ticks - first.ticks) * 1e6 / (last.ns - first.ns);
}

static void add_board(struct words *arguments,
		      const struct machine_options *options, int ram)
{
	unsigned int mib = options->gpu.memory_mib;

	words_add(arguments, "-nodefaults", "-no-user-config", "-no-reboot");
	words_add(arguments, "-display", "none");
	words_add(arguments, "-accel",
		  text_of("tcg,thread=%s",
			  options->cpus_share_thread || options->shares_clock ?
				  "single" :
				  "multi"));
	words_add(arguments, "-cpu", CPU);
	words_add(arguments, "-smp", text_of("%" PRIu64, options->cpus));
	words_add(
		arguments, "-machine",
		text_of("q35,memory-backend=ram,max-ram-below-4g=%llu,sata=off,smbus=off,smm=off,i8042=off,vmport=off",
			CARRIER_LOW_RAM_BYTES));
	words_add(arguments, "-m", text_of("%uM", mib));
	words_add(
		arguments, "-object",
		text_of("memory-backend-file,id=ram,size=%uM,share=on,mem-path=/proc/self/fd/%d",
			mib, inherit(ram)));
}

static void add_lockstep(struct words *arguments,
			 const struct qemu_files *files)
{
	words_add(arguments, "-icount", "shift=0,sleep=off");
	words_add(arguments, "-rtc", "clock=vm");
	/* A call to the host is then served at once, by the processors' thread. */
	words_add(arguments, "-global", "virtio-serial-pci.ioeventfd=off");
	words_add(arguments, "-global", "virtio-9p-pci.ioeventfd=off");
	if (setenv("LD_PRELOAD",
		   text_of("/proc/self/fd/%d %s", inherit(files->clock_library),
			   getenv("LD_PRELOAD") ?: ""),
		   1) ||
	    setenv(LOCKSTEP_SOCKET_VARIABLE,
		   text_of("%d", inherit(files->lockstep)), 1))
		die();
}

static void add_export(struct words *arguments, const char *tag,
		       const char *path, const char *read_only)
{
	words_add(
		arguments, "-fsdev",
		text_of("local,id=%s,path=%s,readonly=%s,security_model=none,multidevs=remap",
			tag, path, read_only));
	words_add(arguments, "-device",
		  text_of("virtio-9p-pci,id=%s,fsdev=%s,mount_tag=%s", tag, tag,
			  tag));
}

static void add_gpu(struct words *arguments,
		    const struct machine_options *options, int socket)
{
	/* Only in caching mode does QEMU learn of each new mapping. */
	if (options->iommu)
		words_add(arguments, "-device", "intel-iommu,caching-mode=on");
	if (options->gpu.carrier == CARRIER_VFIO_USER) {
		words_add(arguments, "-device",
			  text_of(VFIO_USER_DEVICE_START
				  "\"/proc/self/fd/%d\"" VFIO_USER_DEVICE_END,
				  inherit(socket)));
		return;
	}
	words_add(arguments, "-chardev",
		  text_of("socket,id=gpu,fd=%d", inherit(socket)));
	words_add(arguments, "-device",
		  text_of("ivshmem-doorbell,id=" DEVICE_GPU
			  ",chardev=gpu,vectors=%d,master=auto",
			  IVSHMEM_VECTORS));
}

static void add_devices(struct words *arguments, const struct qemu_files *files)
{
	words_add(arguments, "-serial",
		  text_of("file:/proc/self/fd/%d", STDOUT_FILENO));
	words_add(arguments, "-chardev",
		  text_of("socket,id=agent,fd=%d", inherit(files->agent)));
	words_add(arguments, "-device",
		  "virtio-serial-pci,id=" DEVICE_SERIAL ",max_ports=4");
	words_add(arguments, "-device",
		  "virtserialport,chardev=agent,name=" CHANNEL_PORT_NAME);
	words_add(arguments, "-chardev",
		  text_of("socket,id=faults,fd=%d", inherit(files->monitor)));
	words_add(arguments, "-device",
		  "virtserialport,chardev=faults,name=" MONITOR_PORT_NAME);
	words_add(arguments, "-chardev",
		  text_of("socket,id=builder,fd=%d", inherit(files->builder)));
	words_add(arguments, "-device",
		  "virtserialport,chardev=builder,name=" BUILDER_PORT_NAME);
	add_export(arguments, EXPORT_ROOT, "/", "on");
	add_export(arguments, EXPORT_DIRECTORY, ".", "off");
}

static const char *clock_arguments(const struct machine_options *options)
{
	if (!options->shares_clock)
		return text_of("tsc_early_khz=%.0f", measure_tsc_khz());
	/*
	 * The counter counts nanoseconds. One processor can do with the HPET, which
	 * spares Linux a calibration that takes three seconds of host time.
	 */
	return text_of(CLOCK_SHARED_ARGUMENT " tsc_early_khz=1000000%s",
		       options->cpus == 1 ? " noapictimer" : "");
}

/*
 * Before 8.0, QEMU's CMPXCHG16B can put an earlier instruction's operand into the
 * flags. Linux uses it for each kmalloc(), and now and then dies of a double fault.
 * Programs still see the feature. vfio-user has a later QEMU, and an IOMMU may need it.
 */
static const char *carrier_arguments(const struct machine_options *options)
{
	if (options->gpu.carrier != CARRIER_VFIO_USER)
		return "clearcpuid=cx16 ";
	return options->iommu ? "intel_iommu=on " : "";
}

static const char *kernel_command_line(const struct machine_options *options)
{
	/* Level 5 lets warnings through. */
	return text_of("%s loglevel=%d %s %s%s%s", kernel_arguments,
		       options->verbose ? 8 : 5, clock_arguments(options),
		       carrier_arguments(options),
		       options->gdb_port ? "nokaslr " : "",
		       options->kernel_arguments);
}

static void add_boot(struct words *arguments,
		     const struct machine_options *options,
		     const struct qemu_files *files)
{
	words_add(arguments, "-kernel",
		  text_of("/proc/self/fd/%d", inherit(files->kernel)));
	words_add(arguments, "-initrd",
		  text_of("/proc/self/fd/%d", inherit(files->initramfs)));
	words_add(arguments, "-append", kernel_command_line(options));
}

static void add_snapshot(struct words *arguments,
			 const struct snapshot *snapshot)
{
	inherit(snapshot->devices_fd);
	words_add(arguments, "-chardev",
		  text_of("socket,id=qmp,fd=%d",
			  inherit(snapshot->qemu_qmp_fd)));
	words_add(arguments, "-mon", "qmp,mode=control");
	/* The devices' state is saved without these two sections. */
	words_add(arguments, "-global", "migration.send-configuration=off");
	words_add(arguments, "-machine", "suppress-vmdesc=on");
}

void qemu_execute(const struct machine_options *options,
		  const struct qemu_files *files,
		  const struct snapshot *snapshot)
{
	struct words arguments = { 0 };

	words_add(&arguments, options->qemu ? options->qemu : QEMU);
	add_board(&arguments, options, files->ram);
	if (options->shares_clock)
		add_lockstep(&arguments, files);
	add_gpu(&arguments, options, files->device);
	add_devices(&arguments, files);
	if (options->gdb_port)
		words_add(&arguments, "-S", "-gdb",
			  text_of("tcp:127.0.0.1:%" PRIu64, options->gdb_port));
	if (snapshot->path)
		add_snapshot(&arguments, snapshot);
	if (snapshot->is_restored)
		words_add(&arguments, "-incoming",
			  text_of("fd:%d", snapshot->devices_fd));
	else
		add_boot(&arguments, options, files);
	words_add_list(&arguments, options->qemu_arguments.at);
	execvp(arguments.at[0], (char *const *)arguments.at);
	die();
}
