// SPDX-License-Identifier: MIT
#include "vm/screen.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emulator/display/display.h"
#include "lib/clock.h"
#include "lib/datadir.h"
#include "lib/process.h"
#include "vm/vnc/frame.h"

/* From the data directory. */
#define SERVER_PROGRAM "../../libexec/tycho-vnc"
#define BACKLOG 16
/* Host time between two looks at a buffer that is drawn in while it is shown. */
#define REDRAW_NS 50000000

/* Updates the port, in case it was 0. */
static int listen_on_loopback(uint16_t *port)
{
	struct sockaddr_in address = { AF_INET,
				       htons(*port),
				       { htonl(INADDR_LOOPBACK) } };
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), on = 1;
	socklen_t bytes = sizeof(address);

	if (fd >= 0 &&
	    !setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) &&
	    !bind(fd, (struct sockaddr *)&address, bytes) &&
	    !listen(fd, BACKLOG) &&
	    !getsockname(fd, (struct sockaddr *)&address, &bytes)) {
		*port = ntohs(address.sin_port);
		return fd;
	}
	warnx("cannot listen on 127.0.0.1:%u: %s; try another --display=PORT, or 0 for any",
	      *port, strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}

/* Sealed, since a server that shortened it would crash the emulator. */
static int make_frame(struct screen *screen)
{
	int fd = memfd_create("tycho-screen", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	struct vnc_frame *frame = MAP_FAILED;

	if (fd >= 0 && !ftruncate(fd, sizeof(*frame)) &&
	    !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK))
		frame = mmap(NULL, sizeof(*frame), PROT_READ | PROT_WRITE,
			     MAP_SHARED, fd, 0);
	if (frame == MAP_FAILED) {
		warn("cannot make memory for the screen");
		if (fd >= 0)
			close(fd);
		return -1;
	}
	frame->owner = getpid();
	frame->width = DISPLAY_DEFAULT_WIDTH;
	frame->height = DISPLAY_DEFAULT_HEIGHT;
	screen->frame = frame;
	return fd;
}

static void start_server(struct screen *screen, const char *program,
			 uint16_t *port)
{
	int streams[] = { listen_on_loopback(port), -1, STDERR_FILENO };

	if (streams[STDIN_FILENO] < 0)
		return;
	streams[STDOUT_FILENO] = make_frame(screen);
	if (streams[STDOUT_FILENO] >= 0) {
		screen->server = process_start(
			(const char *[]){ program, NULL }, streams, true);
		close(streams[STDOUT_FILENO]);
	}
	close(streams[STDIN_FILENO]);
}

bool screen_open(struct screen *screen, uint16_t port)
{
	char *program = datadir_path(SERVER_PROGRAM);

	if (program && !access(program, F_OK))
		start_server(screen, program, &port);
	else
		warnx("--display needs VNC, which this build lacks; install libvncserver-dev and run 'make'");
	free(program);
	if (screen->server <= 0) {
		screen_close(screen);
		return false;
	}
	warnx("to see the display, connect a VNC viewer to 127.0.0.1:%u", port);
	return true;
}

void screen_close(struct screen *screen)
{
	if (screen->server > 0) {
		/* It leads a group, with a process for each viewer. */
		kill(-screen->server, SIGKILL);
		process_wait(screen->server);
	}
	if (screen->frame)
		munmap(screen->frame, sizeof(*screen->frame));
	*screen = (struct screen){ 0 };
}

/* With no signal it is black, and keeps its size. */
static void draw(struct vnc_frame *frame, const struct display *display)
{
	const struct tycho_display_timing *timing = &display->state.timing;

	if (!display_is_on(display)) {
		memset(frame->pixels, 0, sizeof(frame->pixels));
		return;
	}
	frame->width = timing->width;
	frame->height = timing->height;
	for (uint32_t y = 0; y < timing->height; y++)
		display_compose_row(display, y,
				    &frame->pixels[(size_t)y * timing->width]);
}

void screen_show(void *opaque, const struct display *display)
{
	struct screen *screen = opaque;
	uint64_t now_ns = monotonic_ns();

	if (display_is_on(display) &&
	    display->status.latched == screen->latched &&
	    now_ns - screen->shown_ns < REDRAW_NS)
		return;
	screen->latched = display->status.latched;
	screen->shown_ns = now_ns;
	__atomic_fetch_add(&screen->frame->sequence, 1, __ATOMIC_SEQ_CST);
	draw(screen->frame, display);
	__atomic_fetch_add(&screen->frame->sequence, 1, __ATOMIC_SEQ_CST);
}
