// SPDX-License-Identifier: MIT
/* Turns the initramfs of tools/scripts/setup/initramfs.sh into the guest's system. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <linux/random.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/file.h"
#include "vm/agent/agent.h"
#include "vm/clock/devices.h"

#define HOST "/host"
#define NEW_ROOT "/new"
#define OVERLAYS VM_DIRECTORY "/.overlays"
#define DRIRC_DIRECTORY "/usr/share/drirc.d"
#define OPTIONS_9P "trans=virtio,version=9p2000.L,msize=512000,"

#define PORT_TRIES 10000
#define PORT_RETRY_US 2000

/* Bad page, oops, warning and soft lock-up, in kernel.tainted. */
#define TAINT_FAULTS (1 << 5 | 1 << 7 | 1 << 9 | 1 << 14)

static void join(char *path, const char *first, const char *second)
{
	if (snprintf(path, PATH_MAX, "%s%s", first, second) >= PATH_MAX) {
		errno = ENAMETOOLONG;
		fail("%s", second);
	}
}

/* A failure shows when the directory is used. */
static void make_directories(const char *path)
{
	char parent[PATH_MAX];

	join(parent, path, "/");
	for (char *end = parent; (end = strchr(end + 1, '/'));) {
		*end = '\0';
		mkdir(parent, 0755);
		*end = '/';
	}
}

static void mount_at(const char *path, const char *source, const char *type,
		     unsigned long flags, const char *options)
{
	make_directories(path);
	if (mount(source, path, type, flags, options))
		fail("cannot mount %s on %s", source, path);
}

static void make_link(const char *path, const char *target)
{
	if (symlink(target, path))
		fail("cannot make %s", path);
}

static void write_setting(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 || write(fd, value, strlen(value)) < 0)
		fail("cannot write %s", path);
	close(fd);
}

static int try_port(void)
{
	char name[sizeof(CHANNEL_PORT_NAME) + 1], path[PATH_MAX];
	glob_t ports;
	int fd = -1;

	if (glob("/sys/class/virtio-ports/*", 0, NULL, &ports))
		return -1;
	for (size_t i = 0; i < ports.gl_pathc && fd < 0; i++) {
		join(path, ports.gl_pathv[i], "/name");
		file_read_line(path, name, sizeof(name));
		if (strcmp(name, CHANNEL_PORT_NAME) != 0)
			continue;
		join(path, "/dev/", basename(ports.gl_pathv[i]));
		fd = open(path, O_RDWR | O_CLOEXEC);
	}
	globfree(&ports);
	return fd;
}

/* Until the kernel knows that the host is there, reads return end of file. */
static int open_port(void)
{
	struct pollfd port = { .fd = -1, .events = POLLOUT };

	for (int i = 0; i < PORT_TRIES; i++) {
		if (port.fd < 0)
			port.fd = try_port();
		if (poll(&port, 1, 0) == 1 && port.revents == POLLOUT)
			return port.fd;
		usleep(PORT_RETRY_US);
	}
	fail("cannot open the port " CHANNEL_PORT_NAME);
}

static void load_module(const char *path, const char *parameters)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0 || syscall(SYS_finit_module, fd, parameters, 0))
		fail("cannot load %s", basename(path));
	close(fd);
}

static void load_modules(void)
{
	FILE *list = fopen("/modules.order", "re");
	char path[PATH_MAX];

	if (!list)
		fail("cannot open the list of modules");
	while (fgets(path, sizeof(path), list)) {
		path[strcspn(path, "\n")] = '\0';
		load_module(path, "");
	}
	fclose(list);
}

int system_start(void)
{
	umask(0);
	mount_at("/proc", "proc", "proc", 0, NULL);
	mount_at("/sys", "sysfs", "sysfs", 0, NULL);
	mount_at("/sys/kernel/debug", "debugfs", "debugfs", 0, NULL);
	mount_at("/sys/kernel/tracing", "tracefs", "tracefs", 0, NULL);
	mount_at("/dev", "devtmpfs", "devtmpfs", 0, NULL);
	mount_at("/dev/pts", "devpts", "devpts", 0, NULL);
	mount_at("/dev/shm", "tmpfs", "tmpfs", 0, NULL);
	mount_at(VM_DIRECTORY, "/vm", NULL, MS_BIND, NULL);
	mount_at(VM_DIRECTORY "/tmp", "tmpfs", "tmpfs", 0, NULL);
	mount_at(RUNTIME_DIRECTORY, "tmpfs", "tmpfs", 0, "mode=700");
	make_link("/dev/fd", "/proc/self/fd");
	make_link("/dev/stdin", "fd/0");
	make_link("/dev/stdout", "fd/1");
	make_link("/dev/stderr", "fd/2");
	/* The host's modprobe knows nothing of this kernel. */
	write_setting("/proc/sys/kernel/modprobe", "\n");
	write_setting("/sys/module/firmware_class/parameters/path",
		      VM_DIRECTORY "/firmware");
	load_modules();
	return open_port();
}

static bool is_within(const char *path, const char *directory)
{
	size_t length = strlen(directory);

	return !strncmp(path, directory, length) &&
	       (!path[length] || path[length] == '/');
}

/* Whether the host's directory would cover what the guest needs there. */
static bool is_the_guests(const char *path)
{
	return is_within(path, "/proc") || is_within(path, "/sys") ||
	       (is_within(path, "/dev") && !is_within(path, "/dev/shm"));
}

/* Without the cache, write() could not take its bytes from a GPU's buffer. */
static void mount_directory(const char *path)
{
	mount_at(path, EXPORT_DIRECTORY, "9p", 0, OPTIONS_9P "cache=mmap");
}

/* An installation in the host's /dev/shm would be hidden by the guest's. */
static void uncover_installation(const char *program)
{
	char prefix[PATH_MAX], source[PATH_MAX], target[PATH_MAX];

	if (!is_within(program, "/dev/shm"))
		return;
	join(prefix, program, "");
	*strrchr(prefix, '/') = '\0';
	*strrchr(prefix, '/') = '\0';
	if (is_the_guests(prefix))
		return;
	join(source, HOST, prefix);
	join(target, NEW_ROOT, prefix);
	mount_at(target, source, NULL, MS_BIND, NULL);
}

static void mount_host(const struct request *request)
{
	mount_at(HOST, EXPORT_ROOT, "9p", MS_RDONLY, OPTIONS_9P "cache=loose");
	if (!strcmp(request->directory, "/"))
		mount_directory(NEW_ROOT);
	else
		mount_at(NEW_ROOT, HOST, NULL, MS_BIND, NULL);
	mount_at(NEW_ROOT "/dev", "/dev", NULL, MS_MOVE, NULL);
	mount_at(NEW_ROOT "/proc", "/proc", NULL, MS_MOVE, NULL);
	mount_at(NEW_ROOT "/sys", "/sys", NULL, MS_MOVE, NULL);
	uncover_installation(request->program);
}

/* The host's files there stay in sight, and changes go to the guest's memory. */
static void overlay_in_memory(const char *directory)
{
	char upper[PATH_MAX], work[PATH_MAX], options[3 * PATH_MAX];
	struct stat status;

	if (stat(directory, &status))
		return;
	join(upper, OVERLAYS "/upper", directory);
	join(work, OVERLAYS "/work", directory);
	make_directories(upper);
	make_directories(work);
	chmod(upper, status.st_mode);
	snprintf(options, sizeof(options), "lowerdir=%s,upperdir=%s,workdir=%s",
		 directory, upper, work);
	mount_at(directory, "overlay", "overlay", 0, options);
}

/*
 * With its own thread for GL calls, which is Zink's default, Mesa 22 draws nothing from
 * client memory in OpenGL ES 2.0, and on GBM swaps buffers before they are drawn. The
 * variable that turns it off has Mesa print a warning.
 */
static void configure_mesa(void)
{
	static const char options[] =
		"<driconf><device driver='zink'><application name='all'>\n"
		"<option name='mesa_glthread' value='false'/>\n"
		"</application></device></driconf>\n";
	int fd;

	overlay_in_memory(DRIRC_DIRECTORY);
	/* This fails where there is no Mesa. */
	fd = creat(DRIRC_DIRECTORY "/50-tycho.conf", 0644);
	if (fd >= 0 && (dprintf(fd, "%s", options) < 0 || close(fd)))
		fail("cannot set Mesa's options");
}

/* The current directory comes last, since it may lie within the others. */
static void mount_writable(const char *current)
{
	mount_at(OVERLAYS, "tmpfs", "tmpfs", 0, NULL);
	configure_mesa();
	/* Then all of the host's files are writable already. */
	if (!strcmp(current, "/"))
		return;
	overlay_in_memory("/tmp");
	overlay_in_memory("/var/tmp");
	if (!is_the_guests(current))
		mount_directory(current);
}

/* nftw() passes no argument of ours. */
static const char *copy_destination;

static int copy_entry(const char *path, const struct stat *status, int kind,
		      struct FTW *walk)
{
	char target[PATH_MAX];
	int in, out;

	/* The walk starts at ".". */
	join(target, copy_destination, path);
	if (kind == FTW_D)
		return mkdir(target, 0755) && errno != EEXIST;
	in = open(path, O_RDONLY | O_CLOEXEC);
	out = creat(target, 0644);
	if (in < 0 || out < 0 ||
	    sendfile(out, in, NULL, status->st_size) != status->st_size)
		fail("cannot make %s", target);
	close(in);
	close(out);
	return 0;
}

/* A copy, so that it can be changed. A missing file is reported when it is used. */
static void copy_tree(const char *directory, const char *destination)
{
	char path[PATH_MAX];

	make_directories(destination);
	copy_destination = destination;
	join(path, HOST, directory);
	if (!chdir(path) && nftw(".", copy_entry, 8, 0))
		fail("cannot copy %s", directory);
}

/*
 * Every program searches LD_LIBRARY_PATH for each of its libraries. In a directory
 * of links that costs no call to the host, and the path holds no odd character.
 */
static void link_libraries(const char *directory)
{
	char path[PATH_MAX], prefix[PATH_MAX], target[PATH_MAX];
	glob_t names;

	make_directories("/vm/lib");
	join(path, HOST, directory);
	if (chdir(path) || glob("lib*", 0, NULL, &names))
		return;
	join(prefix, directory, "/");
	for (size_t i = 0; i < names.gl_pathc; i++) {
		join(path, "/vm/lib/", names.gl_pathv[i]);
		join(target, prefix, names.gl_pathv[i]);
		make_link(path, target);
	}
	globfree(&names);
}

static void reseed(const struct request_settings *settings)
{
	int fd = open("/dev/urandom", O_WRONLY | O_CLOEXEC);

	if (write(fd, settings->seed, sizeof(settings->seed)) < 0 ||
	    ioctl(fd, RNDRESEEDCRNG))
		fail("cannot seed /dev/urandom");
	close(fd);
}

void system_enter(const struct request *request)
{
	static const char name[] = "tycho";

	if (clock_settime(CLOCK_REALTIME, &request->settings.time) ||
	    sethostname(name, strlen(name)))
		fail("cannot set the time and host name");
	reseed(&request->settings);
	mount_host(request);
	copy_tree(request->firmware, "/vm/firmware/");
	copy_tree(request->modules, "/vm/modules/");
	link_libraries(request->libraries);
	make_link("/vm/bin/tycho", request->program);
	make_link("/vm/bin/vkcube", request->vkcube);

	/* The kernel's threads share our root, and find the firmware in it. */
	if (chdir(NEW_ROOT) || mount(".", "/", NULL, MS_MOVE, NULL) ||
	    chroot(".") || chdir("/"))
		fail("cannot enter the host's file system");
	mount_writable(request->directory);
	if (chdir(request->directory))
		fail("cannot enter %s", request->directory);
}

/* The kernel ignores a parameter that the module does not have. */
static void check_parameters(const char *parameters)
{
	char names[PATH_MAX], path[PATH_MAX], *rest = names, *name;

	join(names, parameters, "");
	while ((name = strsep(&rest, " "))) {
		name[strcspn(name, "=")] = '\0';
		join(path, "/sys/module/tycho/parameters/", name);
		if (*name && access(path, F_OK)) {
			errno = 0;
			fail("tycho.ko has no parameter '%s'", name);
		}
	}
}

void system_load_driver(const char *parameters)
{
	glob_t devices;

	load_module(VM_DIRECTORY "/modules/tycho.ko", parameters);
	check_parameters(parameters);
	/* A module loads even though its probe fails. */
	if (glob("/sys/module/tycho/drivers/*/*:*", 0, NULL, &devices)) {
		errno = 0;
		fail("the driver did not take the device");
	}
	globfree(&devices);
}

bool system_is_tainted(void)
{
	char text[32];

	file_read_line("/proc/sys/kernel/tainted", text, sizeof(text));
	return strtoul(text, NULL, 10) & TAINT_FAULTS;
}
