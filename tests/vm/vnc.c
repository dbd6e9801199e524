// SPDX-License-Identifier: MIT
/* tycho vm --display, seen by a viewer that is written from RFC 6143. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <png.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "lib/process.h"
#include "lib/words.h"

#define MAX_PIXELS (800 * 600)
#define DESKTOP_SIZE (-223)

/* Each line of its input lets it go on. */
static const char script[] =
	"echo display off; read -r _; exec 3>&1; { "
	"until tycho screenshot shown.png 2>/dev/null; do sleep 0.1; done; "
	"echo display on >&3; read -r _; "
	"} | modetest -M tycho -s DVI-D-1:640x480; echo display off; cat";

static struct {
	pid_t pid;
	FILE *input, *output;
	uint16_t port;
} vm;

struct viewer {
	int fd;
	uint16_t width, height;
	uint8_t pixels[MAX_PIXELS][4];
};

/* Returns what follows the text in the next line that has it. */
static const char *await_line(const char *text)
{
	static char line[512];

	while (fgets(line, sizeof(line), vm.output)) {
		if (strstr(line, text))
			return strstr(line, text) + strlen(text);
		print_message("%s", line);
	}
	fail_msg("tycho vm has ended without printing '%s'", text);
	return "";
}

static int start_vm(void **state)
{
	static const char *const argv[] = {
		"tycho", "vm", "--display=0", "--", "sh", "-c", script, NULL
	};
	int input[2], output[2];

	if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC))
		return -1;
	vm.pid = process_start(argv, (int[]){ input[0], output[1], output[1] },
			       false);
	close(input[0]);
	close(output[1]);
	vm.input = fdopen(input[1], "w");
	vm.output = fdopen(output[0], "r");
	setvbuf(vm.input, NULL, _IONBF, 0);
	vm.port = strtoul(await_line("VNC viewer to 127.0.0.1:"), NULL, 10);
	await_line("display off");
	return 0;
}

static int connect_to_vm(void)
{
	const struct sockaddr_in address = { AF_INET,
					     htons(vm.port),
					     { htonl(INADDR_LOOPBACK) } };
	const struct timeval patience = { 60 };
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0)
		abort();
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	assert_false(connect(fd, (struct sockaddr *)&address, sizeof(address)));
	return fd;
}

static void put(int fd, const void *data, size_t bytes)
{
	assert_int_equal(send(fd, data, bytes, MSG_NOSIGNAL), bytes);
}

#define PUT(fd, ...) \
	put(fd, (uint8_t[]){ __VA_ARGS__ }, sizeof((uint8_t[]){ __VA_ARGS__ }))

static void get(int fd, void *data, size_t bytes)
{
	assert_int_equal(recv(fd, data, bytes, MSG_WAITALL), bytes);
}

static uint32_t get_number(int fd, size_t bytes)
{
	uint32_t number = 0;

	get(fd, (char *)&number + sizeof(number) - bytes, bytes);
	return ntohl(number);
}

static void viewer_open(struct viewer *viewer)
{
	int fd = viewer->fd = connect_to_vm();
	char text[16];

	get(fd, text, 12);
	assert_memory_equal(text, "RFB 003.008\n", 12);
	put(fd, text, 12);
	/* One security type, which is none. */
	assert_int_equal(get_number(fd, 2), 0x101);
	PUT(fd, 1);
	assert_int_equal(get_number(fd, 4), 0);
	PUT(fd, 1);
	viewer->width = get_number(fd, 2);
	viewer->height = get_number(fd, 2);
	get(fd, text, 16);
	assert_int_equal(get_number(fd, 4), strlen("Tycho"));
	get(fd, text, strlen("Tycho"));
	/* Bytes of red, green, blue and nothing; raw rectangles and new sizes. */
	PUT(fd, 0, 0, 0, 0, 32, 24, 0, 1, 0, 255, 0, 255, 0, 255, 0, 8, 16, 0,
	    0, 0);
	PUT(fd, 2, 0, 0, 2, 0, 0, 0, 0, 255, 255, 255, (uint8_t)DESKTOP_SIZE);
}

static void viewer_request(const struct viewer *viewer, uint8_t incremental)
{
	PUT(viewer->fd, 3, incremental, 0, 0, 0, 0, viewer->width >> 8,
	    viewer->width & 255, viewer->height >> 8, viewer->height & 255);
}

static void viewer_update(struct viewer *viewer, uint8_t incremental)
{
	int fd = viewer->fd;

	viewer_request(viewer, incremental);
	assert_int_equal(get_number(fd, 2) >> 8, 0);
	for (uint32_t left = get_number(fd, 2); left; left--) {
		size_t x = get_number(fd, 2), y = get_number(fd, 2);
		size_t width = get_number(fd, 2), height = get_number(fd, 2);

		if ((int32_t)get_number(fd, 4) == DESKTOP_SIZE) {
			assert_true(width * height <= (size_t)MAX_PIXELS);
			viewer->width = width;
			viewer->height = height;
			continue;
		}
		assert_true(x + width <= viewer->width &&
			    y + height <= viewer->height);
		for (size_t row = y; row < y + height; row++)
			get(fd, viewer->pixels[row * viewer->width + x],
			    4 * width);
	}
}

static uint8_t expected[MAX_PIXELS][4];

static int differences(const struct viewer *viewer)
{
	int count = 0;

	for (int i = 0; i < viewer->width * viewer->height; i++)
		count += !!memcmp(viewer->pixels[i], expected[i], 3);
	return count;
}

/* If the picture stays wrong, no update comes, and that fails the test. */
static void await_picture(struct viewer *viewer, uint32_t width)
{
	while (viewer->width != width || differences(viewer))
		viewer_update(viewer, 1);
}

static void it_listens_on_loopback_alone(void **state)
{
	static const char list[] =
		"cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | "
		"awk -v port=$0 '$4 == \"0A\" && $2 ~ port { print $2 }'";
	const char *const argv[] = { "sh", "-c", list,
				     text_of(":%04X", vm.port), NULL };
	struct text listeners;

	assert_false(process_capture(argv, &(struct text){}, &listeners, NULL));
	assert_string_equal(listeners.data,
			    text_of("0100007F:%04X\n", vm.port));
	free(listeners.data);
}

static void a_busy_port_is_an_error(void **state)
{
	const char *option = text_of("--display=%u", vm.port);
	const char *commands[][6] = {
		{ "tycho", "vm", option, "--", "true" },
		{ "tycho", "emulator", option, "--socket", "gpu" },
	};

	for (int i = 0; i < 2; i++) {
		struct text output, errors;

		assert_true(process_capture(commands[i], &(struct text){},
					    &output, &errors));
		assert_non_null(
			strstr(errors.data,
			       text_of("127.0.0.1:%u: Address already in use",
				       vm.port)));
		free(output.data);
		free(errors.data);
	}
}

static void a_web_page_is_turned_away(void **state)
{
	static const char request[] =
		"GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nOrigin: null\r\n"
		"Upgrade: websocket\r\nConnection: Upgrade\r\n"
		"Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n"
		"Sec-WebSocket-Protocol: binary\r\n"
		"Sec-WebSocket-Version: 13\r\n\r\n";
	int fd = connect_to_vm();
	char answer[512];
	ssize_t bytes;

	put(fd, request, strlen(request));
	/* It may be greeted, but then it is closed and not left to time out. */
	while ((bytes = recv(fd, answer, sizeof(answer), 0)) > 0)
		continue;
	assert_true(!bytes || errno == ECONNRESET);
	close(fd);
}

/* These stay for the rest of the run. */
static void connect_bad_viewers(void)
{
	static struct viewer deaf, broken;

	connect_to_vm();
	viewer_open(&deaf);
	for (int i = 0; i < 50; i++) {
		viewer_request(&deaf, 0);
		usleep(2000);
	}
	viewer_open(&broken);
	/* 4 GiB for the clipboard. */
	PUT(broken.fd, 6, 0, 0, 0, 255, 255, 255, 255);
}

static void a_viewer_sees_what_a_screenshot_does_beside_bad_ones(void **state)
{
	png_image image = { .version = PNG_IMAGE_VERSION };
	static struct viewer viewer, late;

	connect_bad_viewers();
	viewer_open(&viewer);
	viewer_update(&viewer, 0);
	assert_int_equal(viewer.width, 800);
	assert_int_equal(differences(&viewer), 0);

	fputc('\n', vm.input);
	await_line("display on");
	assert_true(png_image_begin_read_from_file(&image, "shown.png"));
	assert_int_equal(image.width * image.height, 640 * 480);
	image.format = PNG_FORMAT_RGBA;
	assert_true(png_image_finish_read(&image, NULL, expected, 0, NULL));
	/* The second of SMPTE's bars is yellow. */
	assert_memory_equal(expected[100], "\xc0\xc0\x00", 3);
	await_picture(&viewer, 640);
	viewer_open(&late);
	viewer_update(&late, 0);
	assert_int_equal(differences(&late), 0);

	fputc('\n', vm.input);
	await_line("display off");
	memset(expected, 0, sizeof(expected));
	await_picture(&viewer, 640);
}

static void the_server_ends_with_the_machine(void **state)
{
	static struct viewer viewer;
	char byte;

	viewer_open(&viewer);
	fclose(vm.input);
	assert_int_equal(process_wait(vm.pid), 0);
	assert_true(!recv(viewer.fd, &byte, 1, 0) || errno == ECONNRESET);
	/* Each of its processes has this as its standard error. */
	while (fgetc(vm.output) != EOF)
		continue;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_listens_on_loopback_alone),
		cmocka_unit_test(a_busy_port_is_an_error),
		cmocka_unit_test(a_web_page_is_turned_away),
		cmocka_unit_test(
			a_viewer_sees_what_a_screenshot_does_beside_bad_ones),
		cmocka_unit_test(the_server_ends_with_the_machine),
	};

	if (!HAS_VNC) {
		puts("1..1\nok 1 - VNC # SKIP built without libvncserver-dev");
		return EXIT_SUCCESS;
	}
	return cmocka_run_group_tests(tests, start_vm, NULL);
}
