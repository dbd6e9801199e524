/* SPDX-License-Identifier: MIT */
/*
 * The subcommands, in the order of --help. X(top, ...) stands for command_top(),
 * which gets its own name as argv[0] and returns the exit status.
 */
#ifndef COMMANDS_H
#define COMMANDS_H

#define COMMANDS(X)                                                 \
	X(vm, "boot a guest with the GPU, and run a command in it") \
	X(cc, "compile CUDA C, OpenCL C or PTX")                    \
	X(dis, "list a code object")                                \
	X(info, "describe the device")                              \
	X(run, "run one kernel, with buffers from and to files")    \
	X(latency, "measure context-switch latency")                \
	X(tasks, "run periodic tasks, and measure their responses") \
	X(frames, "count a renderer's frames and missed refreshes") \
	X(policy, "show, choose or load the scheduling policy")     \
	X(chrt, "run a program with a priority, budget or SMs")     \
	X(prof, "profile the kernels of a program")                 \
	X(check, "find a program's bad accesses, races and leaks")  \
	X(occupancy, "work out how many blocks an SM holds")        \
	X(top, "show who is using the device")                      \
	X(screenshot, "save what the display shows")                \
	X(coredump, "decode the dump of a reset")                   \
	X(trace, "trace the GPU while a program runs")              \
	X(inject, "make the emulated GPU suffer a fault")           \
	X(emulator, "serve the GPU to a QEMU of your own")          \
	X(probe, "check a device against the specification")

#define DECLARE_COMMAND(name, summary) \
	int command_##name(int argc, char **argv);
COMMANDS(DECLARE_COMMAND)

#endif
