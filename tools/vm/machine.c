// SPDX-License-Identifier: MIT
/*
 * Nothing here keeps a name in the file system, and the kernel kills both
 * children when the launcher dies, so nothing can be left behind.
 */
#include "vm/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#include <err.h>

#include "lib/builder.h"
#include "lib/datadir.h"
#include "vm/qemu.h"

#define EMULATOR_EXIT_MS 2000

static bool report(const char *what)
{
	warn("cannot %s", what);
	return false;
}

static int open_guest_file(const char *directory, const char *name)
{
	char *path = directory ? NULL : datadir_path("vm/%s", name);
	int fd;

	if (directory && asprintf(&path, "%s/%s", directory, name) < 0)
		path = NULL;
	fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
	if (fd < 0)
		warnx("%s: %s ('make' builds it)", path ? path : name,
		      strerror(errno));
	free(path);
	return fd;
}

/*
 * The child has its own session, out of reach of the terminal's signals, and
 * dies with us. posix_spawn() cannot arrange the second.
 */
static pid_t fork_child(int output)
{
	pid_t parent = getpid(), pid = fork();
	sigset_t none;
	int null;

	if (pid)
		return pid;
	null = open("/dev/null", O_RDONLY | O_CLOEXEC);
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent ||
	    setsid() < 0 || null < 0 || dup2(null, STDIN_FILENO) < 0 ||
	    dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0)
		_exit(EXIT_FAILURE);
	close(null);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	return 0;
}

static _Noreturn void emulate(struct carrier_options carrier)
{
	int error;

	prctl(PR_SET_NAME, "tycho-emulator");
	if (carrier.kind == CARRIER_VFIO_USER)
		carrier.socket_fd = accept(carrier.socket_fd, NULL, NULL);
	error = carrier.socket_fd < 0 ? -errno : carrier_serve(&carrier);
	if (error)
		fprintf(stderr, "tycho-emulator: %s\n", strerror(-error));
	_exit(error ? EXIT_FAILURE : EXIT_SUCCESS);
}

/*
 * QEMU's vfio-user device takes only a path. A socket's name is removed at once,
 * and a descriptor of the path stands in for it.
 */
static bool listen_without_name(int ends[2])
{
	char directory[] = "/tmp/tycho-XXXXXX";
	struct sockaddr_un address = { AF_UNIX };

	ends[0] = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	ends[1] = -1;
	if (ends[0] < 0 || !mkdtemp(directory))
		return false;
	snprintf(address.sun_path, sizeof(address.sun_path), "%s/gpu",
		 directory);
	if (!bind(ends[0], (struct sockaddr *)&address, sizeof(address)) &&
	    !listen(ends[0], 1))
		ends[1] = open(address.sun_path, O_PATH | O_CLOEXEC);
	unlink(address.sun_path);
	rmdir(directory);
	return ends[1] >= 0;
}

static bool make_device_socket(enum carrier_kind carrier, int ends[2])
{
	return carrier == CARRIER_VFIO_USER ?
		       listen_without_name(ends) :
		       !socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0,
				   ends);
}

static bool prepare_lockstep(struct machine *machine, int ends[2])
{
	void *progress = mmap(NULL, sizeof(*machine->progress),
			      PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (progress == MAP_FAILED)
		return false;
	machine->progress = progress;
	return !socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends);
}

static bool start_emulator(struct machine *machine,
			   const struct machine_options *options,
			   struct qemu_files *files)
{
	int ends[2], monitor[2], lockstep[2] = { -1, -1 };

	files->ram = memfd_create("guest-ram", MFD_CLOEXEC);
	if (files->ram < 0 ||
	    ftruncate(files->ram, (off_t)machine_ram_bytes(options)))
		return report("make the guest's memory");
	if (!make_device_socket(options->gpu.carrier, ends) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, monitor) ||
	    (options->shares_clock && !prepare_lockstep(machine, lockstep)))
		return report("make a socket");
	files->device = ends[1];
	files->monitor = monitor[1];
	files->lockstep = lockstep[1];
	machine->emulator = fork_child(STDERR_FILENO);
	if (!machine->emulator) {
		close(files->device);
		close(files->monitor);
		close(files->lockstep);
		emulate((struct carrier_options){
			.kind = options->gpu.carrier,
			.chip = &options->gpu.chip,
			.threads = options->gpu.threads,
			.socket_fd = ends[0],
			.monitor_fd = monitor[0],
			.ram_fd = files->ram,
			.ram_bytes = machine_ram_bytes(options),
			.observer = trace_observer(options->trace),
			.screen = options->gpu.screen,
			.lockstep_fd = lockstep[0],
			.progress = machine->progress,
		});
	}
	close(ends[0]);
	close(monitor[0]);
	close(lockstep[0]);
	return machine->emulator > 0 || report("start the emulator");
}

static bool start_builder(struct machine *machine, struct qemu_files *files)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return report("make a socket");
	files->builder = ends[1];
	machine->builder = fork_child(STDERR_FILENO);
	if (!machine->builder) {
		/* The emulator and QEMU must see each other's ends close. */
		dup2(ends[0], STDIN_FILENO);
		closefrom(STDERR_FILENO + 1);
		prctl(PR_SET_NAME, "tycho-builder");
		builder_serve(datadir_path(BUILDER_PROGRAM), STDIN_FILENO);
		_exit(EXIT_SUCCESS);
	}
	close(ends[0]);
	return machine->builder > 0 || report("start a process");
}

static bool start_qemu(struct machine *machine,
		       const struct machine_options *options,
		       struct qemu_files *files)
{
	int agent[2], console[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, agent) ||
	    pipe2(console, O_CLOEXEC) || fcntl(console[0], F_SETFL, O_NONBLOCK))
		return report("connect to QEMU");
	files->agent = agent[1];
	machine->agent_fd = agent[0];
	machine->console_fd = console[0];
	machine->qemu = fork_child(console[1]);
	if (!machine->qemu)
		qemu_execute(options, files, &machine->snapshot);
	close(console[1]);
	return machine->qemu > 0 || report("start QEMU");
}

static void close_files(const struct qemu_files *files)
{
	const int fds[] = { files->kernel,   files->initramfs,
			    files->ram,	     files->device,
			    files->agent,    files->monitor,
			    files->lockstep, files->clock_library,
			    files->builder };

	for (size_t i = 0; i < sizeof(fds) / sizeof(*fds); i++) {
		if (fds[i] >= 0)
			close(fds[i]);
	}
}

bool machine_start(struct machine *machine,
		   const struct machine_options *options)
{
	struct qemu_files files = { -1, -1, -1, -1, -1, -1, -1, -1, -1 };
	bool started;

	*machine = (struct machine){ 0 };
	files.kernel = open_guest_file(options->guest_directory, "vmlinux");
	if (files.kernel >= 0)
		files.initramfs =
			open_guest_file(options->guest_directory, "initramfs");
	if (options->shares_clock)
		files.clock_library = open_guest_file(NULL, "clock.so");
	started = files.initramfs >= 0 &&
		  (files.clock_library >= 0 || !options->shares_clock) &&
		  start_emulator(machine, options, &files) &&
		  start_builder(machine, &files) &&
		  snapshot_open(&machine->snapshot, options, files.kernel,
				files.initramfs, files.ram) &&
		  start_qemu(machine, options, &files);
	close_files(&files);
	snapshot_close_qemu_end(&machine->snapshot);
	if (!started)
		machine_stop(machine);
	return started;
}

/* QEMU and the emulator exit with 0 when the other goes, so 0 is no failure. */
static void reap(struct machine *machine, pid_t *pid, const char *name)
{
	int status;

	if (*pid <= 0 || waitpid(*pid, &status, WNOHANG) <= 0)
		return;
	*pid = 0;
	if (!status || machine->failure[0])
		return;
	if (WIFSIGNALED(status))
		snprintf(machine->failure, sizeof(machine->failure),
			 "%s died: %s", name, strsignal(WTERMSIG(status)));
	else
		snprintf(machine->failure, sizeof(machine->failure),
			 "%s exited with status %d", name, WEXITSTATUS(status));
}

bool machine_is_running(struct machine *machine)
{
	reap(machine, &machine->emulator, "the emulator");
	reap(machine, &machine->qemu, "QEMU");
	return machine->qemu > 0 && machine->emulator > 0;
}

static void signal_child(pid_t pid, int number)
{
	if (pid > 0)
		kill(pid, number);
}

/* In this order, the guest never runs without its GPU. */
void machine_pause(const struct machine *machine)
{
	signal_child(machine->qemu, SIGSTOP);
	signal_child(machine->emulator, SIGSTOP);
}

void machine_resume(const struct machine *machine)
{
	signal_child(machine->emulator, SIGCONT);
	signal_child(machine->qemu, SIGCONT);
}

static void kill_child(pid_t *pid)
{
	if (*pid > 0) {
		kill(*pid, SIGKILL);
		waitpid(*pid, NULL, 0);
	}
	*pid = 0;
}

void machine_stop(struct machine *machine)
{
	kill_child(&machine->qemu);
	/* It leads a group, with any compiler that it has started. */
	if (machine->builder > 0)
		kill(-machine->builder, SIGKILL);
	kill_child(&machine->builder);
	snapshot_close(&machine->snapshot);
	for (int ms = 0; machine->emulator > 0 && ms < EMULATOR_EXIT_MS; ms++) {
		usleep(1000);
		reap(machine, &machine->emulator, "the emulator");
	}
	kill_child(&machine->emulator);
	if (machine->progress)
		munmap(machine->progress, sizeof(*machine->progress));
	machine->progress = NULL;
}
