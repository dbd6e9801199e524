// SPDX-License-Identifier: MIT
/*
 * tycho-vnc, which screen.c starts with a listening socket as its standard input and
 * a struct vnc_frame as its standard output.
 *
 * libvncserver blocks on a viewer that is slow, so each has a process of its own. As
 * a program apart, it also spares every run of tycho the loading of that library.
 */
#include <err.h>
#include <errno.h>
#include <rfb/rfb.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "vm/vnc/frame.h"

#define MAX_VIEWERS 16
#define LOOK_INTERVAL_US 15000
#define RETRY_US 1000
/* The machine has the first call on the host's cores. */
#define NICENESS 10

static const struct vnc_frame *frame;

static void die_with(pid_t parent)
{
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(EXIT_FAILURE);
}

static void resize(rfbScreenInfoPtr screen, int width, int height)
{
	rfbNewFramebuffer(screen, screen->frameBuffer, width, height, 8, 3,
			  sizeof(*frame->pixels));
	screen->serverFormat.depth = 24;
	screen->serverFormat.redShift = 16;
	screen->serverFormat.blueShift = 0;
	if (screen->clientHead)
		screen->setTranslateFunction(screen->clientHead);
}

static void copy_changed_rows(rfbScreenInfoPtr screen)
{
	size_t bytes = screen->paddedWidthInBytes;

	for (int y = 0; y < screen->height; y++) {
		const char *from = (const char *)frame->pixels + y * bytes;
		char *to = screen->frameBuffer + y * bytes;

		if (memcmp(to, from, bytes)) {
			memcpy(to, from, bytes);
			rfbMarkRectAsModified(screen, 0, y, screen->width,
					      y + 1);
		}
	}
}

/* Returns false if the emulator is changing the frame, which may leave ours torn. */
static bool refresh(rfbScreenInfoPtr screen, uint32_t *shown)
{
	uint32_t sequence = __atomic_load_n(&frame->sequence, __ATOMIC_ACQUIRE);
	int width = (int)frame->width, height = (int)frame->height;

	if (sequence % 2)
		return false;
	if (sequence == *shown)
		return true;
	if (width != screen->width || height != screen->height)
		resize(screen, width, height);
	copy_changed_rows(screen);
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	if (__atomic_load_n(&frame->sequence, __ATOMIC_RELAXED) != sequence)
		return false;
	*shown = sequence;
	return true;
}

/* Any page in the user's browser could open a WebSocket to a local port. */
static enum rfbNewClientAction admit(rfbClientPtr viewer)
{
	return viewer->wsctx ? RFB_CLIENT_REFUSE : RFB_CLIENT_ACCEPT;
}

static int serve(int fd)
{
	static uint32_t pixels[sizeof(frame->pixels) / sizeof(*frame->pixels)];
	/* It gets its size from the first frame. */
	rfbScreenInfoPtr screen =
		rfbGetScreen(NULL, NULL, 0, 0, 8, 3, sizeof(*pixels));
	uint32_t shown = UINT32_MAX;

	if (!screen)
		return EXIT_FAILURE;
	screen->frameBuffer = (char *)pixels;
	screen->desktopName = "Tycho";
	screen->cursor = NULL;
	screen->newClientHook = admit;
	screen->deferUpdateTime = 0;
	/* With this, the library opens no socket of its own. */
	screen->inetdSock = fd;
	rfbInitServer(screen);
	do {
		while (!refresh(screen, &shown))
			usleep(RETRY_US);
		rfbProcessEvents(screen, LOOK_INTERVAL_US);
	} while (screen->clientHead);
	return EXIT_SUCCESS;
}

int main(void)
{
	pid_t server = getpid();
	int viewers = 0, fd;

	frame = mmap(NULL, sizeof(*frame), PROT_READ, MAP_SHARED, STDOUT_FILENO,
		     0);
	if (frame == MAP_FAILED)
		errx(EXIT_FAILURE, "this is for 'tycho vm --display' to run");
	die_with(frame->owner);
	closefrom(STDERR_FILENO + 1);
	setpriority(PRIO_PROCESS, 0, NICENESS);
	rfbLogEnable(false);

	while ((fd = accept(STDIN_FILENO, NULL, NULL)) >= 0 ||
	       errno == ECONNABORTED) {
		pid_t pid;

		while (waitpid(-1, NULL, WNOHANG) > 0)
			viewers--;
		pid = fd >= 0 && viewers < MAX_VIEWERS ? fork() : -1;
		if (!pid) {
			die_with(server);
			close(STDIN_FILENO);
			close(STDOUT_FILENO);
			_exit(serve(fd));
		}
		viewers += pid > 0;
		close(fd);
	}
	err(EXIT_FAILURE, "cannot accept a viewer");
}
