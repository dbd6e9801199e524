// SPDX-License-Identifier: MIT
/* tycho emulator: the GPU on a socket, for a QEMU of the user's own. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "tycho/commands.h"
#include "tycho/emulator/recipe.h"
#include "vm/gpu_options.h"

static const char usage[] =
	"Usage: tycho emulator --socket PATH [OPTION]...\n"
	"Serve the GPU to a QEMU of your own, until a signal ends it. It prints the\n"
	"arguments for QEMU: a line for the machine's memory, and one for the device.\n";

/* For the signal handler to remove. */
static struct sockaddr_un address = { AF_UNIX };

/* A file that is given sets the size. */
static bool open_ram(struct carrier_options *carrier, const char *path)
{
	struct stat status;

	if (!path) {
		carrier->ram_fd = memfd_create("guest-ram", MFD_CLOEXEC);
		return carrier->ram_fd >= 0 &&
		       !ftruncate(carrier->ram_fd, (off_t)carrier->ram_bytes);
	}
	carrier->ram_fd = open(path, O_RDWR | O_CLOEXEC);
	if (carrier->ram_fd < 0 || fstat(carrier->ram_fd, &status))
		return false;
	carrier->ram_bytes = status.st_size;
	errno = EINVAL;
	return status.st_size && !(status.st_size % (1 << 20));
}

/* A socket that a killed emulator has left; nothing else is removed. */
static bool is_stale(void)
{
	int probe =
		socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct stat status;
	bool stale =
		!lstat(address.sun_path, &status) && S_ISSOCK(status.st_mode) &&
		probe >= 0 &&
		connect(probe, (struct sockaddr *)&address, sizeof(address)) &&
		errno == ECONNREFUSED;

	if (probe >= 0)
		close(probe);
	return stale;
}

static void leave(int number)
{
	unlink(address.sun_path);
	_exit(EXIT_SUCCESS);
}

/* Only this user may connect. */
static int listen_privately(void)
{
	int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (listener < 0)
		return -1;
	if (is_stale())
		unlink(address.sun_path);
	umask(0077);
	if (bind(listener, (struct sockaddr *)&address, sizeof(address)) ||
	    listen(listener, 1)) {
		close(listener);
		return -1;
	}
	signal(SIGINT, leave);
	signal(SIGTERM, leave);
	if (signal(SIGHUP, leave) == SIG_IGN)
		signal(SIGHUP, SIG_IGN);
	return listener;
}

/* Each client finds a new device. */
static int serve_clients(struct carrier_options *carrier, int listener)
{
	while ((carrier->socket_fd =
			accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
		errno = -carrier_serve(carrier);
		if (errno)
			failure("the connection was dropped: %m");
		close(carrier->socket_fd);
	}
	return failure("cannot accept a connection: %m");
}

static int run(struct carrier_options *carrier, const char *ram_path)
{
	int listener, status;

	if (carrier->kind == CARRIER_IVSHMEM && !open_ram(carrier, ram_path))
		return failure("%s: %m", ram_path ?: "the guest's RAM");
	listener = listen_privately();
	if (listener < 0)
		return failure("%s: %m", address.sun_path);
	status = recipe_print(carrier, address.sun_path) ?
			 serve_clients(carrier, listener) :
			 failure("cannot print QEMU's arguments: %m");
	close(listener);
	unlink(address.sun_path);
	return status;
}

int command_emulator(int argc, char **argv)
{
	const char *socket_path = "", *ram_path = NULL;
	struct gpu_options gpu = { 0 };
	const struct command_option options[] = {
		{ "--socket PATH", "where to listen", .text = &socket_path },
		GPU_OPTIONS(&gpu),
		{ "--ram FILE",
		  "for a second GPU on ivshmem: the first's mem-path",
		  .text = &ram_path },
		{ NULL },
	};
	struct carrier_options carrier = { .chip = &gpu.chip,
					   .monitor_fd = -1 };
	struct screen screen = { 0 };
	int status;

	options_parse(&(struct command_line){ usage, .options = options }, argc,
		      argv);
	if (!*socket_path)
		usage_error("name a socket with --socket");
	if (strlen(socket_path) >= sizeof(address.sun_path))
		usage_error("--socket takes at most %zu bytes",
			    sizeof(address.sun_path) - 1);
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", socket_path);
	gpu_options_finish(&gpu);
	if (ram_path && gpu.carrier != CARRIER_IVSHMEM)
		usage_error("--ram is for ivshmem only");
	carrier.kind = gpu.carrier;
	carrier.threads = gpu.threads;
	carrier.ram_bytes = gpu.memory_mib << 20;
	if (!gpu_options_open_screen(&gpu, &screen))
		return EXIT_FAILURE;
	carrier.screen = gpu.screen;
	status = run(&carrier, ram_path);
	screen_close(&screen);
	return status;
}
